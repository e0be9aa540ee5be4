package io.prestolakehouse.hudi.write;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.prestolakehouse.hudi.context.NewFile;
import io.prestolakehouse.spi.storage.Location;
import java.util.Optional;

/**
 * What a writer tells the coordinator.
 *
 * @param staged the location of {@link KeyEntries} that the coordinator has to apply
 * @param winningSlice the first file of a slice with a row that a new one has lost against
 * @param partition one that an INSERT which starts its partitions anew had a row for, even if that row has lost
 */
record HudiFragment(
        @JsonProperty("file") Optional<NewFile> file,
        @JsonProperty("staged") Optional<Location> staged,
        @JsonProperty("winningSlice") Optional<Location> winningSlice,
        @JsonProperty("partition") Optional<String> partition) {
    static HudiFragment ofFile(NewFile file) {
        return new HudiFragment(Optional.of(file), Optional.empty(), Optional.empty(), Optional.empty());
    }

    static HudiFragment ofStaged(Location staged) {
        return new HudiFragment(Optional.empty(), Optional.of(staged), Optional.empty(), Optional.empty());
    }

    static HudiFragment ofWinningSlice(Location slice) {
        return new HudiFragment(Optional.empty(), Optional.empty(), Optional.of(slice), Optional.empty());
    }

    static HudiFragment ofPartition(String partition) {
        return new HudiFragment(Optional.empty(), Optional.empty(), Optional.empty(), Optional.of(partition));
    }
}
