package io.prestolakehouse.core.table;

/** What a catalog knows about a table. A catalog that has already loaded more may hand that on in a subtype. */
public interface TableEntry {
    /** A {@link TableFormat#name}. */
    String format();

    /** From {@link TableFormat#locate}. */
    String location();

    record Located(String format, String location) implements TableEntry {}
}
