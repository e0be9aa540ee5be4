package io.prestolakehouse.runtime.erase;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.StandardErrorCode;
import io.prestolakehouse.spi.LakehouseErrorCode;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.Storage;
import io.prestolakehouse.spi.storage.StorageRefusedException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.stream.Collectors;

/** Collects what stands in the way of an erasure, so that one error names it all. */
public final class Obstacles {
    private static final int MAX_NAMED = 20;

    private final SchemaTableName table;
    private final List<String> sentences = new ArrayList<>();

    public Obstacles(SchemaTableName table) {
        this.table = table;
    }

    public void add(String obstacle) {
        sentences.add(obstacle);
    }

    /** Does nothing if there are none. */
    public void add(String what, Collection<?> names, String wayOut) {
        if (!names.isEmpty()) {
            String first = names.stream()
                    .map(Object::toString)
                    .sorted()
                    .limit(MAX_NAMED)
                    .collect(Collectors.joining(", "));
            String rest = names.size() > MAX_NAMED ? " and " + (names.size() - MAX_NAMED) + " more" : "";
            add("%s: %s%s. %s".formatted(what, first, rest, wayOut));
        }
    }

    public void addShared(Collection<Location> files) {
        add(
                "Other tables use files that must go",
                files,
                "Drop those tables, or rewrite their files and expire their snapshots");
    }

    public void addUnknown(Collection<Location> files) {
        add(
                "Files in its directories may hold its rows, and are not known to be its own",
                files,
                "Delete them, or move them away");
    }

    /** Deleting a file that is not there shows whether the store allows it. Fails at once, since no search works without. */
    public void requireListingAndDeleting(Storage storage, Collection<Location> directories) {
        try {
            for (Location directory : directories) {
                storage.list(directory);
                storage.delete(directory.child("absent-" + UUID.randomUUID()));
            }
        } catch (StorageRefusedException e) {
            add("Its storage must allow listing and deleting. Grant both (%s)".formatted(e.getMessage()));
            requireNone();
        }
    }

    public void requireNone() {
        if (!sentences.isEmpty()) {
            throw new PrestoException(
                    StandardErrorCode.NOT_SUPPORTED,
                    "Cannot erase the history of table %s. %s".formatted(table, String.join(". ", sentences)));
        }
    }

    /** For another writer's commit in the middle of an erasure. */
    public static PrestoException overtaken(SchemaTableName table, String reason) {
        return new PrestoException(
                LakehouseErrorCode.LAKEHOUSE_COMMIT_CONFLICT,
                "The history of table %s is not erased yet, since %s meanwhile. No row was changed; run the statement again"
                        .formatted(table, reason));
    }
}
