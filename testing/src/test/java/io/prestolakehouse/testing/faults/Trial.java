package io.prestolakehouse.testing.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.prestolakehouse.sandbox.client.QueryFailure;
import io.prestolakehouse.testing.context.StoredBytes;
import io.prestolakehouse.testing.faults.Operation.Promise;
import io.prestolakehouse.testing.hudi.write.HudiLibrary;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Runs one operation again and again from the same start, and checks what each fault has left. */
final class Trial {
    /** Ends the paths of both lock files. */
    private static final String LOCK = "/lock";

    private static final String HEARTBEAT = "/.hoodie/.heartbeat/";
    private static final Pattern QUERY = Pattern.compile("<<(.*)>>");

    private final Warehouse warehouse;
    private final Operation operation;
    private final String sql;
    private final Image start;
    private final Contents before;
    private final Contents after;
    private final List<Call> calls;
    private final Set<List<String>> recoveredFrom = new HashSet<>();

    /** Sets the warehouse up, and runs the operation without a fault. */
    Trial(Warehouse warehouse, Operation operation) throws Exception {
        this.warehouse = warehouse;
        this.operation = operation;
        this.start = warehouse.setUp(operation.setUp());
        this.sql = QUERY.matcher(operation.sql())
                .replaceAll(
                        query -> String.valueOf(warehouse.query(query.group(1)).value()));
        this.before = Contents.of(start);
        if (operation.promise() == Promise.PURGES) {
            assertThatThrownBy(() -> assertPurged(start), "something to purge").isInstanceOf(AssertionError.class);
        }

        run(Fault.NONE).ifPresent(failure -> {
            throw failure;
        });
        this.calls = warehouse.calls();
        this.after = Contents.of(Image.of(warehouse.root()));
        if (operation.promise() == Promise.REBUILDS) {
            assertThat(calls).as("the calls of %s", operation).anyMatch(Call::commits);
        } else if (operation.promise() == Promise.PURGES) {
            assertPurged(Image.of(warehouse.root()));
        } else {
            assertThat(after).as("what %s leaves", operation).isNotEqualTo(before);
        }
        assertThat(after.rows().values().stream().flatMap(List::stream))
                .containsExactlyInAnyOrderElementsOf(operation.expectedRows());
    }

    List<Call> calls() {
        return calls;
    }

    int recoveries() {
        return recoveredFrom.size();
    }

    Optional<QueryFailure> run(Fault fault) throws Exception {
        start.restore();
        age(start, LOCK);
        age(start, HEARTBEAT);
        return warehouse.run(sql, fault);
    }

    /** Checks the warehouse against what the statement's client was told. */
    void check(Optional<QueryFailure> failure) throws Exception {
        failure.ifPresent(error -> assertThat(error.errorName())
                .as("the code of the error: %s", error.getMessage())
                .startsWith("LAKEHOUSE_"));
        boolean mayBeApplied = !operation.promise().isTold()
                || failure.filter(error -> error.errorName().equals("LAKEHOUSE_COMMIT_OUTCOME_UNKNOWN"))
                        .isPresent();
        check(failure.isPresent(), failure.isEmpty() || mayBeApplied);
    }

    /** Returns whether the operation has taken effect. */
    boolean check(boolean mayBeOld, boolean mayBeNew) throws Exception {
        Image left = Image.of(warehouse.root());
        if (mayBeOld && left.hasSameContentAs(start) && recoveredFrom.contains(left.outline())) {
            return false;
        }
        assertKeepsForeignFiles(left);
        Map<String, HudiLibrary> hudiTables = Contents.hudiTables(left);
        Contents contents = Contents.of(left, hudiTables);
        if (mayBeOld && operation.promise().isInSteps()) {
            assertThat(contents.rows().values()).as("the rows").containsOnly(operation.expectedRows());
        } else if (!mayBeOld) {
            assertThat(contents).as("the table after a success").isEqualTo(after);
        } else if (!mayBeNew) {
            assertThat(contents).as("the table after a failure").isEqualTo(before);
        } else {
            assertThat(contents).as("the table").isIn(before, after);
        }
        boolean applied = contents.equals(after);
        boolean purges = operation.promise() == Promise.PURGES;
        if (purges && !mayBeOld) {
            assertPurged(left);
        }
        if (recoveredFrom.add(left.outline())) {
            if (purges ? mayBeOld : (!applied && operation.promise() == Promise.TOLD_AND_REPEATABLE)) {
                repeat(left);
                left.restore();
            }
            if (!contents.rows().isEmpty()) {
                // A failed erasure can leave a clean that only another run finishes.
                recover(left, contents, purges ? !mayBeOld : applied);
            } else if (!applied && operation.promise() != Promise.TOLD_AND_REPEATABLE) {
                repeat(left);
            }
        } else if (!mayBeOld) {
            // A failed read that was passed over leaves the usual files, but may have spoilt what is in them.
            hudiTables.values().forEach(HudiLibrary::assertSound);
        }
        return applied;
    }

    /** With no other write before it, which might clear the way. */
    private void repeat(Image left) throws Exception {
        age(left, LOCK);
        age(left, HEARTBEAT);
        warehouse.query(sql);
        Image end = Image.of(warehouse.root());
        assertKeepsForeignFiles(end);
        Map<String, HudiLibrary> hudiTables = Contents.hudiTables(end);
        Contents contents = Contents.of(end, hudiTables);
        if (operation.promise() == Promise.PURGES) {
            assertThat(contents.rows()).as("the rows after another run").isEqualTo(after.rows());
            assertPurged(end);
        } else {
            assertThat(contents).as("after another run").isEqualTo(after);
            hudiTables.values().forEach(HudiLibrary::assertSound);
        }
    }

    private void assertKeepsForeignFiles(Image image) {
        assertThat(start.files().keySet())
                .filteredOn(file -> file.startsWith(start.root().resolve(Warehouse.FOREIGN)))
                .as("the files that are not the table's own")
                .allMatch(file -> start.files().get(file).equals(image.files().get(file)));
    }

    private static void assertPurged(Image image) {
        Contents.hudiTables(image).values().forEach(HudiLibrary::assertSound);
        assertThat(new StoredBytes(image.root().resolve("s")).holding(Operations.ERASED))
                .as("the files with an erased value")
                .isEmpty();
    }

    /** The first table reads in full and takes writes, both while a dead commit's heartbeat is fresh and once it is old. */
    private void recover(Image left, Contents contents, boolean applied) throws Exception {
        String table = contents.rows().keySet().iterator().next();
        List<String> rows = new ArrayList<>(contents.rows().get(table));
        Map<String, List<String>> expected = new TreeMap<>(contents.rows());
        expected.put(table, rows);
        expected.forEach((name, own) ->
                assertThat(select(name, "true")).as("Presto's rows").isEqualTo(own));

        age(left, LOCK);
        boolean dead =
                left.files().keySet().stream().anyMatch(file -> file.toString().contains(HEARTBEAT));
        // A sweep has the time for this write only now and then.
        if (dead && recoveredFrom.size() % 4 == 1) {
            insert(table, 7, rows);
        }
        age(left, HEARTBEAT);
        insert(table, 8, rows);
        if (!applied
                && (operation.promise() == Promise.REPEATABLE
                        || operation.promise().isInSteps())) {
            warehouse.query(sql);
        }
        Image end = Image.of(warehouse.root());
        Map<String, HudiLibrary> hudiTables = Contents.hudiTables(end);
        assertThat(Contents.of(end, hudiTables).rows().values())
                .as("the rows after the next write")
                .containsExactlyElementsOf(expected.values());
        for (Map.Entry<String, HudiLibrary> hudi : hudiTables.entrySet()) {
            hudi.getValue().assertSound();
            assertThat(select(hudi.getKey(), "id IN (1, 2, 3, 4, 5, 6, 7, 8) AND v > 0"))
                    .as("Presto's rows by the indexes")
                    .isEqualTo(expected.get(hudi.getKey()));
            HudiLibrary metadata = new HudiLibrary(
                    Path.of(hudi.getValue().table().getMetaPath().toUri().getPath(), "metadata"));
            assertThat(metadata.table()
                            .getActiveTimeline()
                            .filterInflightsAndRequested()
                            .getInstants())
                    .as("the metadata table's unfinished instants")
                    .isEmpty();
        }
    }

    private List<String> select(String table, String condition) {
        return Contents.pairs(warehouse
                .query("SELECT * FROM %s WHERE %s".formatted(table, condition))
                .rows());
    }

    private void insert(String table, int id, List<String> rows) {
        warehouse.query("INSERT INTO %s (id, v, p) VALUES (%d, 1, 'c')".formatted(table, id));
        rows.add(id + "=1");
    }

    /** Stands in for the wait until a lock or a heartbeat runs out. */
    private static void age(Image image, String part) throws IOException {
        List<Path> files = image.files().keySet().stream()
                .filter(file -> file.toString().contains(part) && Files.exists(file))
                .toList();
        for (Path file : files) {
            Files.setLastModifiedTime(file, FileTime.from(Instant.now().minusSeconds(600)));
        }
    }
}
