package io.prestolakehouse.iceberg.load;

/** How far a file's columns may differ from the table's. */
enum Agreement {
    /** Not at all, since the table's columns are those of the first file. */
    SAME("Move it away, or create a table with columns that fit all files and call add_files"),
    /** It may lack columns, and have types that widen to the table's. */
    FITTING("Change the table's columns, or write the file again"),
    /** It may also have columns that the table has dropped, as Hive allows. */
    DECLARED("Change the Hive table's columns, or write the file again");

    private final String remedy;

    Agreement(String remedy) {
        this.remedy = remedy;
    }

    String remedy() {
        return remedy;
    }
}
