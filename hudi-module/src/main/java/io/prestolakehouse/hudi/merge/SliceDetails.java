package io.prestolakehouse.hudi.merge;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Set;

/**
 * What a worker needs for one file slice.
 *
 * @param instant of the base file, if there is one
 * @param logs in the order in which they apply
 */
public record SliceDetails(
        @JsonProperty("instant") String instant,
        @JsonProperty("logs") List<Log> logs) {
    /**
     * A log file, with what commits record about it.
     *
     * @param path from the table's root
     * @param committedLength 0 if unknown
     * @param writers instants that must have a block in it
     */
    public record Log(
            @JsonProperty("path") String path,
            @JsonProperty("committedLength") long committedLength,
            @JsonProperty("writers") Set<String> writers) {}
}
