package io.prestolakehouse.iceberg.write;

import io.prestolakehouse.core.Json;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.ContentFileParser;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.util.JsonUtil;

/**
 * One thing that a worker reports for the commit.
 *
 * @param text a data file in the library's JSON, or the positions that a file loses
 */
record Fragment(Kind kind, String path, String text) {
    enum Kind {
        /** A new data file. */
        ADDED,
        /** Rows of an existing file. Other workers may report more. */
        DELETED_ROWS,
        /** An existing file whose remaining rows are among the added ones. */
        REWRITTEN
    }

    static Fragment added(DataFile file, PartitionSpec spec) {
        return new Fragment(Kind.ADDED, file.location(), ContentFileParser.toJson(file, spec));
    }

    static List<Fragment> decode(List<String> fragments) {
        return fragments.stream().map(json -> Json.read(json, Fragment.class)).toList();
    }

    static List<DataFile> addedFiles(List<Fragment> fragments, PartitionSpec spec) {
        return fragments.stream()
                .filter(fragment -> fragment.kind == Kind.ADDED)
                .map(fragment -> JsonUtil.parse(fragment.text, node ->
                        (DataFile) ContentFileParser.fromJson(node, Map.of(spec.specId(), spec))))
                .toList();
    }
}
