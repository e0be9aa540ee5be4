package io.prestolakehouse.hudi.plan;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The files that hold one file group's rows in some state of the table.
 *
 * @param logs in the order in which they apply
 */
record FileSlice(Optional<GroupFile> baseFile, List<GroupFile> logs) {
    Stream<GroupFile> files() {
        return Stream.concat(baseFile.stream(), logs.stream());
    }
}
