package io.prestolakehouse.catalogs.sharing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.facebook.airlift.units.DataSize;
import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.PrestoWarning;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.security.AccessDeniedException;
import com.google.common.base.Ticker;
import com.google.common.util.concurrent.Uninterruptibles;
import io.prestolakehouse.spi.LakehouseErrorCode;
import io.prestolakehouse.spi.catalog.SignInFailed;
import io.prestolakehouse.spi.catalog.TableEntry;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.context.StorageFactory;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.SmallFile;
import io.prestolakehouse.spi.storage.Storage;
import io.prestolakehouse.spi.storage.StorageEntry;
import io.prestolakehouse.spi.storage.StorageRefusedException;
import io.prestolakehouse.storage.ForwardingStorage;
import io.prestolakehouse.storage.LocalStorage;
import io.prestolakehouse.testing.context.EmptyCatalog;
import io.prestolakehouse.testing.context.TestContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Table {@code s.t} wants to delete its files {@code a} and {@code b}, while other tables are hard to read. */
class TableSearchTest {
    private static final SchemaTableName OTHER = new SchemaTableName("far", "other");
    private static final PrestoException DOWN =
            new PrestoException(LakehouseErrorCode.LAKEHOUSE_CATALOG_ERROR, "no answer");
    private static final PrestoException DENIED = new AccessDeniedException("not yours");

    private final Map<SchemaTableName, List<String>> tables = new ConcurrentHashMap<>(Map.of(OTHER, List.of()));
    private final List<SchemaTableName> read = new CopyOnWriteArrayList<>();
    private final List<PrestoWarning> warnings = new ArrayList<>();
    private final SharingConfig config = new SharingConfig();
    private Duration now = Duration.ZERO;
    private Footprints footprints = restarted();
    private Executor threads = Runnable::run;
    private String user = "ann";
    private Storage storage = new LocalStorage();

    @TempDir
    Path lake;

    /** Hears of each request to the catalog, by the name of its table or schema, or by "*" for the list of schemas. */
    private volatile Consumer<String> onRequest = name -> {};

    @Test
    void aTableThatIsDownStopsDeletionForAnHour() {
        fail(OTHER.toString(), DOWN);
        assertThatThrownBy(this::deletable)
                .hasMessageContainingAll("No file of table s.t", "far.other cannot be read (no answer)", "outage-time");
        now = Duration.ofMinutes(59);
        assertThatThrownBy(this::deletable).hasMessageContaining("far.other cannot be read");

        now = Duration.ofHours(1);
        assertThat(deletable()).containsExactly("a", "b");
        assertThat(warnings).singleElement().asString().contains("passed over 1", "far.other");
    }

    @Test
    void anUnrelatedTableMayHaveAdoptedAFileJustBeforeItWentDown() {
        assertThat(deletable()).containsExactly("a", "b");
        tables.put(OTHER, List.of("a"));
        fail(OTHER.toString(), DOWN);
        assertThatThrownBy(this::deletable).hasMessageContaining("far.other cannot be read");
        onRequest = name -> {};
        assertThat(deletable()).containsExactly("b");
    }

    @Test
    void theHourBeginsAnewOnceTheTableWasReadOrGone() {
        for (boolean gone : List.of(false, true, false)) {
            tables.put(OTHER, List.of());
            fail(OTHER.toString(), DOWN);
            assertThatThrownBy(this::deletable).hasMessageContaining("outage-time");
            onRequest = name -> {};
            tables.keySet().removeIf(name -> gone);
            assertThat(deletable()).hasSize(2);
            now = now.plusDays(1);
        }
    }

    @Test
    void theHoursOfSeveralTablesRunTogether() {
        tables.put(new SchemaTableName("far", "second"), List.of());
        fail("far.", DOWN);
        assertThatThrownBy(this::deletable).hasMessageContaining("outage-time");
        now = Duration.ofHours(1);
        assertThat(deletable()).hasSize(2);
    }

    @Test
    void aTableThatIsKnownToShareIsNeverPassedOver() {
        tables.put(OTHER, List.of("elsewhere/c"));
        assertThat(deletable()).hasSize(2);
        for (PrestoException failure : List.of(DOWN, DOWN, DENIED)) {
            for (String subject : List.of("far.other", "far")) {
                fail(subject, failure);
                assertThatThrownBy(this::deletable).hasMessageContaining("it used some when it was last read");
                now = now.plusDays(1);
            }
        }
    }

    @Test
    void aForbiddenTableOrSchemaIsPassedOverAtOnceUnlessThatIsTurnedOff() {
        tables.put(new SchemaTableName("s", "near"), List.of("a"));
        for (String subject : List.of("far.other", "far")) {
            fail(subject, DENIED);
            config.setSkipUnreadable(true);
            assertThat(deletable()).containsExactly("b");
            config.setSkipUnreadable(false);
            assertThatThrownBy(this::deletable).hasMessageContaining(subject + " cannot be read");
        }
        assertThat(warnings).hasSize(2);
    }

    @Test
    void aSignInThatLapsesIsNoDenial() {
        tables.put(OTHER, List.of("a"));
        fail(OTHER.toString(), new SignInFailed("the token has expired"));
        assertThatThrownBy(this::deletable).hasMessageContaining("outage-time");

        onRequest = name -> {
            if (name.equals(OTHER.toString())) {
                fail("", DENIED);
                throw DENIED;
            }
        };
        assertThatThrownBy(this::deletable).isSameAs(DENIED);

        onRequest = name -> {
            if (name.equals(OTHER.toString())) {
                onRequest = any -> {};
                throw DENIED;
            }
        };
        assertThat(deletable()).containsExactly("b");
        assertThat(warnings).isEmpty();
    }

    @Test
    void noUserGoesByWhatAnotherWasTold() {
        assertThat(deletable()).hasSize(2);
        user = "bob";
        assertThat(deletable()).hasSize(2);
        assertThat(deletable()).hasSize(2);
        assertThat(read).containsExactly(OTHER, OTHER);

        fail(OTHER.toString(), DOWN);
        assertThatThrownBy(this::deletable).hasMessageContaining("outage-time");
        now = Duration.ofDays(1);
        user = "ann";
        assertThatThrownBy(this::deletable).hasMessageContaining("outage-time");
    }

    @Test
    void aForbiddenTableIsNotPassedOverIfAnotherUserHasSeenItShare() {
        tables.put(OTHER, List.of("a"));
        assertThat(deletable()).containsExactly("b");
        user = "bob";
        for (String subject : List.of("far.other", "far")) {
            fail(subject, DENIED);
            assertThatThrownBy(this::deletable).hasMessageContaining("it used some when it was last read");
        }
    }

    @Test
    void aSharerIsKnownAfterARestartUntilItSharesNothing() {
        shareAndRestart();
        for (String subject : List.of("far.other", "far")) {
            fail(subject, DENIED);
            assertThatThrownBy(this::deletable).hasMessageContainingAll("far.other is recorded", ".lakehouse-sharers");
        }
        onRequest = name -> {};
        tables.put(OTHER, List.of());
        assertThat(deletable()).hasSize(2);
        fail("far.other", DENIED);
        assertThat(deletable()).hasSize(2);
    }

    @Test
    void aSharerIsNotGoneIfItMayBeRenamedOrHidden() {
        shareAndRestart();
        tables.clear();
        tables.put(new SchemaTableName("far", "renamed"), List.of("a"));
        fail("far.renamed", DENIED);
        assertThatThrownBy(this::deletable).hasMessageContaining("may have been renamed");
        tables.clear();
        fail("far.other", DENIED);
        assertThatThrownBy(this::deletable).hasMessageContaining("not yours");
        onRequest = name -> {};
        user = "bob";
        assertThatThrownBy(this::deletable).hasMessageContaining("hidden from this user");
        user = "ann";
        assertThat(deletable()).hasSize(2);
        user = "bob";
        assertThat(deletable()).hasSize(2);
    }

    @Test
    void aDamagedRecordStopsDeletion() throws IOException {
        shareAndRestart();
        Path record = lake.resolve("t/.lakehouse-sharers");
        String whole = Files.readString(record);
        fail("far.other", DENIED);
        for (String damaged :
                List.of("", whole.substring(0, whole.indexOf('\n') + 1), whole.replace("true", "false"))) {
            Files.writeString(record, damaged);
            assertThatThrownBy(this::deletable).hasMessageContainingAll(".lakehouse-sharers", "damaged");
            assertThat(record).hasContent(damaged);
        }
    }

    @Test
    void anAdoptionThatIsRecordedDuringASearchStays() {
        Runnable adopt = () -> FileSharing.recordAdoption(root(), OTHER, Location.of("s3://lake/far.other"), context());
        adopt.run();
        onRequest = name -> adopt.run();
        assertThat(deletable()).hasSize(2);
        fail("far.other", DENIED);
        assertThatThrownBy(this::deletable).hasMessageContaining("far.other is recorded");
    }

    @Test
    void theRecordNeedsNoListing() {
        storage = new WithoutListing();
        aSharerIsKnownAfterARestartUntilItSharesNothing();
    }

    @Test
    void aSharerThatWasOnceForbiddenIsNotTakenForAnotherForbiddenTable() {
        tables.put(OTHER, List.of("a"));
        assertThat(deletable()).containsExactly("b");
        fail("far.other", DENIED);
        assertThatThrownBy(this::deletable).hasMessageContaining("far.other cannot be read");

        tables.put(new SchemaTableName("far", "secret"), List.of());
        fail("far.secret", DENIED);
        assertThat(deletable()).containsExactly("b");
    }

    @Test
    void aRecordThatCannotBeWrittenIsAWarning() {
        storage = new BeforeWriting(() -> {
            throw DENIED;
        });
        tables.put(OTHER, List.of("a"));
        assertThat(deletable()).containsExactly("b");
        assertThat(warnings).singleElement().asString().contains("could not be recorded", "not yours");
    }

    @Test
    void writersOfTheRecordKeepEachOthersLines() {
        List<String> rivals = new ArrayList<>(List.of("second", "third"));
        storage = new BeforeWriting(() -> {
            if (!rivals.isEmpty()) {
                SchemaTableName name = new SchemaTableName("far", rivals.remove(0));
                FileSharing.recordAdoption(root(), name, Location.of("s3://lake/" + name), context());
            }
        });
        tables.put(OTHER, List.of("a"));
        assertThat(deletable()).containsExactly("b");
        assertThat(new SharersFile(storage, root()).read())
                .extracting(sharer -> sharer.name().getTableName())
                .containsExactlyInAnyOrder("other", "second", "third");
    }

    @Test
    void aStoreThatFailsOnTheRecordKeepsItsErrorCode() {
        storage = new ForwardingStorage() {
            @Override
            protected Storage storageOf(Location location) {
                if (location.name().equals(".lakehouse-sharers")) {
                    throw DOWN;
                }
                return new LocalStorage();
            }
        };
        assertThatThrownBy(this::deletable)
                .hasMessageContaining(".lakehouse-sharers")
                .isInstanceOfSatisfying(
                        PrestoException.class,
                        error -> assertThat(error.getErrorCode()).isEqualTo(DOWN.getErrorCode()));
    }

    private void shareAndRestart() {
        tables.put(OTHER, List.of("a"));
        assertThat(deletable()).containsExactly("b");
        footprints = restarted();
    }

    @Test
    void whatDoesNotFitInMemoryIsReadAgain() {
        config.setCacheSize(DataSize.valueOf("0B"));
        footprints = restarted();
        tables.put(OTHER, List.of("a"));
        assertThat(deletable()).containsExactly("b");
        assertThat(deletable()).containsExactly("b");
        assertThat(read).hasSize(2);
    }

    @Test
    void eightTablesAreAskedForAtATimeAndNoMoreOnceTheStatementIsCancelled() throws InterruptedException {
        IntStream.range(0, 100).forEach(index -> tables.put(new SchemaTableName("far", "t" + index), List.of()));
        ExecutorService pool = Executors.newCachedThreadPool();
        threads = pool;
        Thread statement = Thread.currentThread();
        CountDownLatch all = new CountDownLatch(8);
        List<String> asked = new CopyOnWriteArrayList<>();
        onRequest = name -> {
            if (name.contains(".")) {
                asked.add(name);
                all.countDown();
                assertThat(Uninterruptibles.awaitUninterruptibly(all, 1, TimeUnit.MINUTES))
                        .isTrue();
                statement.interrupt();
            }
        };
        try {
            assertThatThrownBy(this::deletable).hasMessageContaining("the statement was cancelled");
        } finally {
            pool.shutdown();
            boolean unused = Uninterruptibles.awaitTerminationUninterruptibly(pool, 1, TimeUnit.MINUTES);
            Thread.interrupted();
        }
        assertThat(pool.awaitTermination(0, TimeUnit.SECONDS)).isTrue();
        assertThat(asked).hasSize(8);
    }

    /** Fails the requests for a name, or for all that begin with it if it is empty or ends with a dot. */
    private void fail(String subject, PrestoException failure) {
        onRequest = name -> {
            if (subject.isEmpty() || subject.endsWith(".") ? name.startsWith(subject) : name.equals(subject)) {
                throw failure;
            }
        };
    }

    private Footprints restarted() {
        return new Footprints(config, new Ticker() {
            @Override
            public long read() {
                return now.toNanos();
            }
        });
    }

    private QueryContext context() {
        return TestContext.on(new StorageFactory() {
                    @Override
                    public Storage open(QueryContext query) {
                        return storage;
                    }

                    @Override
                    public Executor readAheadExecutor() {
                        return threads;
                    }
                })
                .user(user)
                .catalog(query -> new FailingCatalog())
                .warnings(warnings)
                .build();
    }

    private Location root() {
        return new LocalStorage().canonical(Location.of(lake + "/t"));
    }

    private Collection<String> deletable() {
        QueryContext context = context();
        Location root = root();
        CandidateFiles<String> files = new CandidateFiles<>(context.storage());
        List.of("a", "b").forEach(name -> files.add(root.child(name), name));
        new FileSharing(footprints, new ListedReferences())
                .search(new FileSharing.Owner(new SchemaTableName("s", "t"), List.of(root), false), files, context)
                .keepUsed(files);
        return files.files();
    }

    private List<String> filesOf(SchemaTableName name) {
        return tables.getOrDefault(name, List.of());
    }

    /** As S3 does, it denies the reading of a missing file. */
    private static final class WithoutListing extends ForwardingStorage {
        private final Storage local = new LocalStorage();

        @Override
        protected Storage storageOf(Location location) {
            return local;
        }

        @Override
        public Optional<StorageEntry> stat(Location location) {
            return Optional.of(local.stat(location).orElseThrow(() -> new StorageRefusedException("no listing")));
        }

        @Override
        public Optional<SmallFile> readSmall(Location location) {
            return Optional.of(local.readSmall(location).orElseThrow(() -> DENIED));
        }
    }

    private static final class BeforeWriting extends ForwardingStorage {
        private final Storage local = new LocalStorage();
        private final Runnable action;

        BeforeWriting(Runnable action) {
            this.action = action;
        }

        @Override
        protected Storage storageOf(Location location) {
            return local;
        }

        @Override
        public boolean createIfAbsent(Location location, byte[] content) {
            action.run();
            return local.createIfAbsent(location, content);
        }

        @Override
        public boolean replace(Location location, String version, byte[] content) {
            action.run();
            return local.replace(location, version, content);
        }
    }

    private final class FailingCatalog extends EmptyCatalog {
        @Override
        public String identity() {
            return "lake";
        }

        @Override
        public boolean asksAsUser() {
            return true;
        }

        @Override
        public List<String> listSchemas() {
            onRequest.accept("*");
            return List.of("s", "far");
        }

        @Override
        public List<SchemaTableName> listTables(String schema) {
            onRequest.accept(schema);
            return tables.keySet().stream()
                    .filter(name -> name.getSchemaName().equals(schema))
                    .toList();
        }

        @Override
        public Optional<TableEntry> findTable(SchemaTableName name) {
            onRequest.accept(name.toString());
            if (!tables.containsKey(name)) {
                return Optional.empty();
            }
            return Optional.of(new TableEntry.Located(
                    "any", Location.of("s3://lake/" + name + "/" + filesOf(name).hashCode())));
        }
    }

    private final class ListedReferences implements ReferenceReader {
        @Override
        public boolean reads(TableEntry entry) {
            return true;
        }

        @Override
        public boolean isVersion(TableEntry entry) {
            return true;
        }

        @Override
        public Optional<Location> likelyRoot(TableEntry entry) {
            return Optional.of(entry.location().parent());
        }

        @Override
        public boolean read(SchemaTableName name, TableEntry entry, QueryContext context, FootprintBuilder footprint) {
            read.add(name);
            Location root = entry.location().parent();
            footprint.begin(new TableHome(root, root, Set.of(root)));
            filesOf(name).forEach(file -> footprint.add(Location.of("s3a://alias" + root().child(file))));
            return true;
        }
    }
}
