package io.prestolakehouse.core.table;

import java.util.Map;
import java.util.Optional;

/** A table as it stood when it was opened: later commits do not show. Safe to call from any thread. */
public interface Table {
    /** The table properties that {@code SHOW CREATE TABLE} gives besides {@code type}: strings or lists of strings. */
    Map<String, Object> properties();

    Optional<String> comment();

    /** Fails with an error that names the table and says what is available if there is no such version or variant. */
    Snapshot snapshot(TableView view);
}
