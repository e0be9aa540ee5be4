package io.prestolakehouse.iceberg.deletes;

import com.facebook.presto.common.Page;
import com.facebook.presto.common.block.Block;
import io.airlift.slice.Slice;
import io.airlift.slice.Slices;
import io.prestolakehouse.files.scan.DataFiles;
import io.prestolakehouse.files.scan.PageStream;
import io.prestolakehouse.files.scan.ScanRequest;
import io.prestolakehouse.runtime.scan.DroppedPositions;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.read.DataFile;
import io.prestolakehouse.spi.storage.Location;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;

/** Positions by the path of their data file. Serves one thread at a time. */
public final class DeletedPositions {
    private static final long BYTES_PER_PATH = 256;

    private final Map<Slice, DroppedPositions> byPath = new HashMap<>();

    /** All that a position delete file holds. */
    public static DeletedPositions read(DataFile file, DataFiles files, QueryContext context) {
        DeletedPositions all = new DeletedPositions();
        try (PageStream pages = files.read(
                file, ScanRequest.of(DeleteColumns.OF_POSITION_FILES, DeleteColumns.POSITION_FILE_MAPPING), context)) {
            for (Optional<Page> page = pages.next(); page.isPresent(); page = pages.next()) {
                if (page.get().getPositionCount() > 0) {
                    all.add(page.get().getBlock(0), page.get().getBlock(1));
                }
            }
        }
        return all;
    }

    /** Returns by how many bytes this grew. It is quickest when equal paths stand together. */
    public long add(Block paths, Block positions) {
        long growth = 0;
        int row = 0;
        while (row < paths.getPositionCount()) {
            Slice path = Slices.copyOf(paths.getSlice(row, 0, paths.getSliceLength(row)));
            growth += byPath.containsKey(path) ? 0 : BYTES_PER_PATH + path.length();
            DroppedPositions ofFile = byPath.computeIfAbsent(path, key -> new DroppedPositions());
            growth -= ofFile.isEmpty() ? 0 : ofFile.retainedBytes();
            do {
                ofFile.add(positions.getLong(row++));
            } while (row < paths.getPositionCount()
                    && paths.getSliceLength(row) == path.length()
                    && paths.bytesEqual(row, 0, path, 0, path.length()));
            growth += ofFile.retainedBytes();
        }
        return growth;
    }

    public void forEach(BiConsumer<Location, DroppedPositions> action) {
        byPath.forEach((path, positions) -> action.accept(Location.of(path.toStringUtf8()), positions));
    }

    synchronized void copyTo(Location path, DroppedPositions target) {
        Optional.ofNullable(byPath.get(Slices.utf8Slice(path.toString()))).ifPresent(target::addAll);
    }
}
