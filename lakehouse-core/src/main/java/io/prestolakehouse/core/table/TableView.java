package io.prestolakehouse.core.table;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Optional;

/**
 * Which rows and columns of a table a query reads.
 *
 * @param version absent for the present
 * @param ownSchema whether to show that version's columns, as {@code "t@id"} does, and not today's
 * @param variant the text after {@code $} in the table's name, such as {@code ro}
 */
public record TableView(
        @JsonProperty("version") Optional<Version> version,
        @JsonProperty("ownSchema") boolean ownSchema,
        @JsonProperty("variant") Optional<String> variant) {
    public static final TableView CURRENT = new TableView(Optional.empty(), false, Optional.empty());
}
