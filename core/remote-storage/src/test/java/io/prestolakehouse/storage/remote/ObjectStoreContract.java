package io.prestolakehouse.storage.remote;

import static io.prestolakehouse.storage.remote.Stores.random;
import static io.prestolakehouse.storage.remote.Stores.read;
import static io.prestolakehouse.storage.remote.Stores.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.google.common.base.Throwables;
import io.prestolakehouse.spi.context.Counter;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.context.StorageFactory;
import io.prestolakehouse.spi.storage.FileExistsException;
import io.prestolakehouse.spi.storage.Storage;
import io.prestolakehouse.spi.storage.StorageEntry;
import io.prestolakehouse.spi.storage.StorageGrants;
import io.prestolakehouse.spi.storage.StorageInput;
import io.prestolakehouse.storage.Abandonable;
import io.prestolakehouse.testing.context.EmptyCatalog;
import io.prestolakehouse.testing.context.TestContext;
import io.prestolakehouse.testing.stores.FaultyProxy;
import io.prestolakehouse.testing.stores.FaultyProxy.Fault;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What the object stores do alike when requests go wrong. Each is reached through a {@link FaultyProxy}. */
abstract class ObjectStoreContract extends StorageContract {
    private static final String FEW_RETRIES = "hive.s3.max-error-retries=3\nlakehouse.storage.max-retries=3\n";
    /** Three parts in every store. */
    static final byte[] LARGE = random(17 << 20);

    FaultyProxy proxy;

    abstract URI server();

    abstract String catalogFile(URI endpoint);

    /** What a catalog would hand out: credentials that the store takes, or others. */
    abstract Map<String, String> granted(boolean valid);

    @Override
    Storage newStorage() {
        proxy = new FaultyProxy(server());
        return with("", StorageGrants.NONE);
    }

    Storage with(String properties, StorageGrants grants) {
        return Stores.of(catalogFile(proxy.endpoint()) + FEW_RETRIES + properties, grants);
    }

    @AfterEach
    void stop() throws IOException {
        proxy.close();
    }

    @Test
    void onlyAFileIsTakenForHadoopsMarkerOfADirectory() {
        write(storage, at("/p=a_$folder$/file"), random(1));
        write(storage, at("/q_$folder$"), new byte[0]);

        assertThat(storage.list(at(""))).extracting(StorageEntry::name).containsExactly("p=a_$folder$");
    }

    @Test
    void theMarkersOfDirectoriesWithoutFilesAreDeleted() {
        List<String> staying = List.of("/t/p=live/file", "/t/p=live_$folder$", "/t/.own/p=x_$folder$");
        staying.forEach(key -> write(storage, at(key), new byte[0]));
        write(storage, at("/t/p=gone/q=1_$folder$"), new byte[0]);
        write(storage, at("/t/p=gone_$folder$"), new byte[0]);

        storage.deleteEmptySubdirectories(at("/t"));

        assertThat(storage.list(at("/t"))).extracting(StorageEntry::name).containsExactlyInAnyOrder("p=live", ".own");
        assertThat(storage.stat(at("/t/p=gone_$folder$"))).isEmpty();
        staying.forEach(key -> assertThat(storage.stat(at(key))).isPresent());
    }

    @Test
    void throttlingAndServerErrorsAreRetried() {
        List<Fault> cycle = List.of(Fault.THROTTLE, Fault.SERVER_ERROR, Fault.NONE);
        AtomicInteger requests = new AtomicInteger();
        proxy.reset(request -> cycle.get(requests.getAndIncrement() % 3));

        write(storage, at("/t/file"), random(100_000));
        assertThat(read(storage, at("/t/file"))).isEqualTo(random(100_000));
        assertThat(storage.list(at("/t"))).hasSize(1);
        storage.delete(at("/t/file"));

        assertThat(requests).hasValue(15);
        assertThat(storage.stat(at("/t/file"))).isEmpty();
    }

    @Test
    void aReadThatIsCutIsCompleted() {
        write(storage, at("/file"), random(1_000_000));
        StorageInput input = storage.open(at("/file"));
        AtomicInteger requests = new AtomicInteger();
        proxy.reset(request -> requests.getAndIncrement() < 3 ? Fault.CUT_BODY : Fault.NONE);

        byte[] range = new byte[900_000];
        input.readFully(50_000, range, 0, range.length);

        assertThat(range).isEqualTo(Arrays.copyOfRange(random(1_000_000), 50_000, 950_000));
        assertThat(requests).hasValue(4);
    }

    @Test
    void aStoreThatStaysDownIsAnErrorAndNotAnAbsentFile() {
        proxy.reset(request -> Fault.SERVER_ERROR);
        assertThatThrownBy(() -> storage.stat(at("/file")))
                .hasMessageContainingAll(root + "/file", "500", "tried 4 times");
        assertThat(proxy.requests()).hasSize(4);
    }

    @Test
    void aWriteWhoseReplyIsLostKnowsItsOwnFile() {
        Set<String> seen = ConcurrentHashMap.newKeySet();
        proxy.reset(request ->
                request.method().matches("PUT|POST") && seen.add(request.target()) ? Fault.LOSE_REPLY : Fault.NONE);

        assertThat(storage.createIfAbsent(at("/lock"), random(1))).isTrue();
        seen.clear();
        assertThat(storage.createIfAbsent(at("/lock"), random(1))).isFalse();
        seen.clear();
        assertThat(storage.replace(
                        at("/lock"),
                        storage.readSmall(at("/lock")).orElseThrow().version(),
                        random(2)))
                .isTrue();
        seen.clear();
        write(storage, at("/large"), LARGE);

        assertThat(seen).hasSizeGreaterThan(1);
        assertThat(Arrays.equals(read(storage, at("/large")), LARGE)).isTrue();
    }

    @Test
    void anUploadInPartsNeitherOverwritesNorLeavesAPartOfAFile() throws IOException {
        write(storage, at("/taken"), random(1));
        assertThatThrownBy(() -> write(storage, at("/taken"), LARGE)).isInstanceOf(FileExistsException.class);
        assertThat(read(storage, at("/taken"))).isEqualTo(random(1));

        OutputStream abandoned = storage.create(at("/abandoned"));
        abandoned.write(LARGE);
        Abandonable.abandonOrClose(abandoned);

        OutputStream failed = storage.create(at("/failed"));
        proxy.reset(request -> Fault.SERVER_ERROR);
        assertThatThrownBy(() -> failed.write(LARGE)).hasMessageContaining(root + "/failed");
        proxy.reset();
        assertThatThrownBy(failed::close).isInstanceOf(IOException.class);

        assertThat(storage.list(at(""))).extracting(StorageEntry::name).containsExactly("taken");
    }

    @Test
    void anOpenFileNeverMixesTwoVersions() {
        write(storage, at("/file"), random(10));
        StorageInput input = storage.open(at("/file"));
        storage.overwrite(at("/file"), new byte[10]);
        assertThatThrownBy(() -> input.readFully(5, new byte[5], 0, 5)).hasMessageContaining("was replaced");
    }

    @Test
    void grantedCredentialsAreAskedForEachRequestAndRenewedWhenRefused() {
        write(storage, at("/file"), random(10));
        AtomicReference<Map<String, String>> current = new AtomicReference<>(granted(true));
        AtomicInteger refusals = new AtomicInteger();
        StorageInput input = with(
                        "",
                        location -> Optional.of(new StorageGrants.Grant() {
                            @Override
                            public Map<String, String> settings() {
                                return current.get();
                            }

                            @Override
                            public void refused(Map<String, String> settings) {
                                refusals.incrementAndGet();
                                current.set(granted(true));
                            }
                        }))
                .open(at("/file"));
        current.set(granted(false));

        byte[] content = new byte[10];
        input.readFully(0, content, 0, 10);

        assertThat(content).isEqualTo(random(10));
        assertThat(refusals).hasValue(1);
    }

    @Test
    void aDenialIsNotRetriedAndShowsNoSecret() {
        Map<String, String> wrong = granted(false);
        Storage denied = with("", location -> Optional.of(() -> wrong));

        Throwable failure = catchThrowable(() -> denied.list(at("")));

        assertThat(failure).hasMessageContainingAll(root, "Access is denied");
        assertThat(Throwables.getStackTraceAsString(failure)).doesNotContain(wrong.values());
        assertThat(proxy.requests()).hasSize(1);
    }

    @Test
    void eachUserOfOneFactoryHasOnlyTheirOwnGrant() {
        write(storage, at("/file"), random(10));
        TestContext queries = TestContext.on(Stores.factory(catalogFile(proxy.endpoint())))
                .catalog(context -> Stores.granting(
                        location -> Optional.of(() -> granted(context.user().equals("ann")))));
        QueryContext ann = queries.user("ann").build();
        QueryContext bob = queries.user("bob").build();

        assertThat(ann.storage().list(at(""))).hasSize(1);
        assertThatThrownBy(() -> bob.storage().list(at(""))).hasMessageContaining("Access is denied");
        assertThatThrownBy(() -> ann.asUserOf(bob).storage().list(at(""))).hasMessageContaining("Access is denied");
        assertThat(bob.asUserOf(ann).storage().list(at(""))).hasSize(1);
    }

    @Test
    void retriesAreCountedForTheQueryThatAskedOnAnyThread() {
        Counter retries = Counter.of("storageRetries");
        StorageFactory stores = Stores.factory(catalogFile(proxy.endpoint()));
        QueryContext asking =
                TestContext.on(stores).catalog(context -> new EmptyCatalog()).build();
        QueryContext other =
                TestContext.on(stores).catalog(context -> new EmptyCatalog()).build();
        assertThat(other.storage().list(at(""))).isEmpty();
        AtomicInteger requests = new AtomicInteger();
        proxy.reset(request -> requests.getAndIncrement() < 2 ? Fault.SERVER_ERROR : Fault.NONE);

        assertThat(CompletableFuture.supplyAsync(() -> asking.storage().list(at("")))
                        .join())
                .isEmpty();

        assertThat(asking.total(retries)).isEqualTo(2);
        assertThat(other.total(retries)).isZero();
    }
}
