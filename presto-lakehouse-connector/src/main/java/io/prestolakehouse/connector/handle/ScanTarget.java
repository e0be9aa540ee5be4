package io.prestolakehouse.connector.handle;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.prestolakehouse.spi.format.read.TableSelection;
import io.prestolakehouse.spi.format.read.Version;
import java.util.Optional;

/**
 * What a scan reads. Presto can scan only tables, so the calls of table functions and of distributed procedures are given
 * a table handle too. A target's text follows the table's name in plans.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
@JsonSubTypes({
    @JsonSubTypes.Type(value = ScanTarget.Rows.class, name = "rows"),
    @JsonSubTypes.Type(value = ScanTarget.Changes.class, name = "changes"),
    @JsonSubTypes.Type(value = ScanTarget.DeletableFiles.class, name = "deletableFiles"),
    @JsonSubTypes.Type(value = ScanTarget.Rewrite.class, name = "rewrite"),
    @JsonSubTypes.Type(value = ScanTarget.Call.class, name = "call")
})
public sealed interface ScanTarget {
    /** The table's rows, as its format gives them. */
    record Rows(
            @JsonProperty("selection") TableSelection selection,
            @JsonProperty("deleteJoin") Optional<DeleteJoin> deleteJoin)
            implements ScanTarget {
        @JsonCreator
        public Rows {}

        @Override
        public String toString() {
            return selection.variant().map(variant -> "$" + variant).orElse("")
                    + selection.version().map(version -> " " + version).orElse("");
        }
    }

    /** A call of the function {@code table_changes}. */
    record Changes(
            @JsonProperty("from") Optional<Version> from,
            @JsonProperty("to") Optional<Version> to) implements ScanTarget {
        public static final String FUNCTION = "table_changes";

        @JsonCreator
        public Changes {}

        @Override
        public String toString() {
            return "$" + FUNCTION + from.map(version -> " " + version).orElse("");
        }
    }

    /**
     * A call of the function {@code files_to_delete}.
     *
     * @param arguments as text, to tell the calls in one query apart
     */
    record DeletableFiles(@JsonProperty("arguments") String arguments) implements ScanTarget {
        public static final String FUNCTION = "files_to_delete";

        @JsonCreator
        public DeletableFiles {}

        @Override
        public String toString() {
            return "$" + FUNCTION + arguments;
        }
    }

    /**
     * The jobs of a procedure that clusters or compacts the table.
     *
     * @param catalog the one that the procedure was called in, which need not be the one that scans
     * @param changesTable false if the jobs only read it
     */
    record Rewrite(
            @JsonProperty("catalog") String catalog,
            @JsonProperty("changesTable") boolean changesTable) implements ScanTarget {
        @JsonCreator
        public Rewrite {}

        @Override
        public String toString() {
            return (changesTable ? " rewritten in " : " copied in ") + catalog;
        }
    }

    /** A procedure in its form as a table function. A statement has one at most. */
    record Call(@JsonProperty("procedure") String procedure) implements ScanTarget {
        @JsonCreator(mode = JsonCreator.Mode.PROPERTIES)
        public Call {}

        @Override
        public String toString() {
            return "$" + procedure;
        }
    }
}
