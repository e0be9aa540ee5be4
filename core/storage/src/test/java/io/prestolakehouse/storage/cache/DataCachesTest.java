package io.prestolakehouse.storage.cache;

import static org.assertj.core.api.Assertions.assertThat;

import com.facebook.airlift.units.DataSize;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.prestolakehouse.spi.context.Counter;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.context.Switch;
import io.prestolakehouse.spi.storage.StorageInput;
import io.prestolakehouse.testing.context.TestContext;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DataCachesTest {
    private static final int BLOCK = BlockInput.BLOCK_BYTES;

    private final QueryContext query = TestContext.withoutStorage().build();
    private final byte[] content = randomBytes(1, 5 * BLOCK + 123);
    private final RemoteFile file = new RemoteFile(content, "1");

    @TempDir
    Path directory;

    private DiskCache cache;

    @BeforeEach
    void start() {
        cache = newCache("100MB");
    }

    @AfterEach
    void stop() throws IOException {
        cache.close();
    }

    @Test
    void absentNeighboursComeInOneRequestAndNothingComesTwice() {
        assertReads(file, content, 2 * BLOCK + 5, 10);
        assertThat(file.requests()).isEqualTo(1);
        assertReads(file, content, 7, content.length - 7);
        assertThat(file.requests()).isEqualTo(3);
        assertReads(file, content, 0, content.length);

        assertThat(file.requests()).isEqualTo(3);
        assertThat(file.bytesRead()).isEqualTo(content.length);
        assertThat(query.total(Counter.of("cacheMisses"))).isEqualTo(6);
        assertThat(query.total(Counter.of("cacheHits"))).isEqualTo(7);
    }

    @Test
    void blocksSurviveARestart() throws IOException {
        assertReads(file, content, 0, content.length);
        Path draft = Files.writeString(blocks().get(0).resolveSibling("left-by-a-crash.draft"), "x");
        restart("100MB");

        assertReads(file, content, 0, content.length);
        assertThat(file.requests()).isEqualTo(1);
        assertThat(draft).doesNotExist();
    }

    @Test
    void aFileThatWasReplacedOrAppendedToIsReadAgain() {
        assertReads(file, content, 0, content.length);
        byte[] replaced = randomBytes(2, content.length);
        byte[] appended = Arrays.copyOf(content, content.length + 10);

        assertReads(new RemoteFile(replaced, "2"), replaced, 0, replaced.length);
        assertReads(new RemoteFile(appended, "1"), appended, 0, appended.length);
    }

    @ParameterizedTest
    @ValueSource(strings = {"cut", "flipped", "swapped", "deleted"})
    void aSpoiltBlockIsFetchedAgain(String damage) throws IOException {
        assertReads(file, content, 0, content.length);
        Path block = blocks().get(0);
        byte[] bytes = Files.readAllBytes(block);
        switch (damage) {
            case "cut" -> Files.write(block, Arrays.copyOf(bytes, 1000));
            case "swapped" -> Files.write(block, Files.readAllBytes(blocks().get(1)));
            case "deleted" -> Files.delete(block);
            default -> {
                bytes[1000] ^= 1;
                Files.write(block, bytes);
            }
        }

        assertReads(file, content, 0, content.length);
        assertReads(file, content, 0, content.length);
        assertThat(file.bytesRead()).isEqualTo(content.length + BLOCK);
        assertThat(query.total(Counter.of("cacheErrors"))).isEqualTo(1);
    }

    @Test
    void theLeastRecentlyUsedBlockMakesRoom() throws IOException {
        restart("1200kB");
        IntStream.of(0, 1, 0, 2, 0).forEach(block -> assertReads(file, content, block * BLOCK, 1));
        assertThat(file.requests()).isEqualTo(3);
        assertThat(blocks()).hasSize(2);

        restart("600kB");
        assertThat(blocks()).hasSize(1);
    }

    @Test
    void aDiskThatTakesNoWritesFailsNoRead() throws IOException {
        Path root = directory.resolve("lakehouse-test");
        MoreFiles.deleteRecursively(root, RecursiveDeleteOption.ALLOW_INSECURE);
        Files.writeString(root, "a file where the directory was");
        assertReads(file, content, 0, content.length);
        assertThat(query.total(Counter.of("cacheErrors"))).isEqualTo(6);

        restart("100MB");
        assertReads(file, content, 0, content.length);
    }

    @Test
    void threadsThatEvictEachOthersBlocksReadTheRightBytes() throws IOException {
        restart("1200kB");
        IntStream.range(0, 200).parallel().forEach(seed -> {
            Random random = new Random(seed);
            int start = random.nextInt(content.length);
            assertReads(file, content, start, random.nextInt(Math.min(2 * BLOCK, content.length - start) + 1));
        });
        assertThat(blocks()).hasSizeLessThanOrEqualTo(3);
    }

    @Test
    void twoServersDoNotShareADirectory() throws IOException {
        assertReads(file, content, 0, 1);
        DiskCache first = cache;
        cache = newCache("100MB");
        assertReads(file, content, 0, 1);
        first.close();
        assertThat(blocks()).hasSize(2);
    }

    @Test
    void clearingLeavesNoBlockOnDisk() throws IOException {
        assertReads(file, content, 0, content.length);
        assertThat(blocks()).isNotEmpty();

        cache.clear();

        assertThat(blocks()).isEmpty();
        assertReads(file, content, 0, content.length);
    }

    @Test
    void aFooterIsWhatWasReadWhileOpening() {
        FooterCache footers = new FooterCache(new DataCacheConfig());
        Function<StorageInput, StorageInput> opener = input -> {
            assertThat(read(input, content.length - 100, 100))
                    .isEqualTo(Arrays.copyOfRange(content, content.length - 100, content.length));
            return input;
        };
        read(footers.open(file, query, opener), 0, 10);
        read(footers.open(file, query, opener), 0, 10);
        assertThat(file.requests()).isEqualTo(3);

        RemoteFile replaced = new RemoteFile(content, "2");
        footers.open(replaced, query, opener);
        footers.open(replaced, query.with(Switch.FOOTER_CACHE, false), opener);
        assertThat(replaced.requests()).isEqualTo(2);
    }

    private DiskCache newCache(String size) {
        return new DiskCache(
                new DataCacheConfig()
                        .setEnabled(true)
                        .setBaseDirectory("file://" + directory)
                        .setMaxSize(DataSize.valueOf(size)),
                "test");
    }

    private void restart(String size) throws IOException {
        cache.close();
        cache = newCache(size);
    }

    private List<Path> blocks() throws IOException {
        try (Stream<Path> files = Files.walk(directory)) {
            return files.filter(path -> path.getFileName().toString().matches("\\w{64}-\\d+"))
                    .sorted()
                    .toList();
        }
    }

    private void assertReads(StorageInput input, byte[] expected, int start, int length) {
        assertThat(Arrays.mismatch(
                        read(cache.through(input, query), start, length),
                        Arrays.copyOfRange(expected, start, start + length)))
                .isEqualTo(-1);
    }

    private static byte[] randomBytes(long seed, int length) {
        byte[] bytes = new byte[length];
        new Random(seed).nextBytes(bytes);
        return bytes;
    }

    private static byte[] read(StorageInput input, int start, int length) {
        byte[] bytes = new byte[length + 3];
        input.readFully(start, bytes, 3, length);
        return Arrays.copyOfRange(bytes, 3, bytes.length);
    }
}
