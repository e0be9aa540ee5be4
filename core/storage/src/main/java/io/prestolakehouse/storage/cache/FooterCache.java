package io.prestolakehouse.storage.cache;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.primitives.Ints;
import com.google.inject.Inject;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.prestolakehouse.spi.context.Counter;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.context.Switch;
import io.prestolakehouse.spi.storage.StorageInput;
import io.prestolakehouse.storage.ForwardingInput;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Keeps in memory the bytes that a reader needed to open a file, whatever its format. Safe to use from any thread. */
public final class FooterCache {
    private static final Counter HITS = Counter.of("footerCacheHits");
    private static final Counter MISSES = Counter.of("footerCacheMisses");
    private static final int ENTRY_OVERHEAD_BYTES = 400;

    private record Piece(long position, Slice bytes) {}

    private final Cache<FileIdentity, List<Piece>> footers;

    @Inject
    public FooterCache(DataCacheConfig config) {
        footers = CacheBuilder.newBuilder()
                // With more segments, each would have only its share of the bound.
                .concurrencyLevel(1)
                .maximumWeight(config.getFooterCacheSize().toBytes())
                .weigher((FileIdentity file, List<Piece> pieces) -> Ints.saturatedCast(ENTRY_OVERHEAD_BYTES
                        + 2L * file.location().toString().length()
                        + pieces.stream()
                                .mapToLong(piece -> piece.bytes().length())
                                .sum()))
                .build();
    }

    /** What {@code opener} reads before it returns counts as the footer. */
    public <T> T open(StorageInput input, QueryContext context, Function<StorageInput, T> opener) {
        Optional<FileIdentity> file = FileIdentity.of(input).filter(known -> context.isOn(Switch.FOOTER_CACHE));
        if (file.isEmpty()) {
            return opener.apply(input);
        }
        List<Piece> known = footers.getIfPresent(file.get());
        context.count(known == null ? MISSES : HITS, 1);
        Opening opening = new Opening(input, known == null ? List.of() : known);
        T reader = opener.apply(opening);
        List<Piece> footer = opening.finish();
        if (known == null) {
            footers.put(file.get(), footer);
        }
        return reader;
    }

    void clear() {
        footers.invalidateAll();
    }

    private static final class Opening extends ForwardingInput {
        private final List<Piece> pieces;
        private volatile boolean finished;

        Opening(StorageInput input, List<Piece> known) {
            super(input);
            this.pieces = new ArrayList<>(known);
        }

        @Override
        public void readFully(long position, byte[] buffer, int offset, int length) {
            if (finished) {
                input.readFully(position, buffer, offset, length);
                return;
            }
            for (Piece piece : pieces) {
                if (piece.position() == position && piece.bytes().length() == length) {
                    piece.bytes().getBytes(0, buffer, offset, length);
                    return;
                }
            }
            input.readFully(position, buffer, offset, length);
            pieces.add(new Piece(position, Slices.wrappedBuffer(Arrays.copyOfRange(buffer, offset, offset + length))));
        }

        List<Piece> finish() {
            finished = true;
            List<Piece> footer = List.copyOf(pieces);
            pieces.clear();
            return footer;
        }
    }
}
