package io.prestolakehouse.connector.scan;

import com.google.common.math.LongMath;
import io.prestolakehouse.connector.handle.LakehouseSplit;
import io.prestolakehouse.core.Counter;
import io.prestolakehouse.core.QueryContext;
import io.prestolakehouse.core.Switch;
import io.prestolakehouse.core.filter.TableFilter;
import io.prestolakehouse.core.reader.ByteRange;
import io.prestolakehouse.core.reader.FileFormat;
import io.prestolakehouse.core.scan.DataFile;
import io.prestolakehouse.core.scan.ScanTask;
import java.math.RoundingMode;
import java.util.Collections;
import java.util.Iterator;
import java.util.stream.LongStream;

/** Cuts a scan task into splits. */
record Splitter(TableFilter filter, long splitBytes, boolean wholeFiles, double leastWeight, QueryContext context) {

    Iterator<LakehouseSplit> split(ScanTask task) {
        if (context.isOn(Switch.FILE_PRUNING) && !filter.mayMatch(task.constants())) {
            return Collections.emptyIterator();
        }
        long length = task.baseFile().map(DataFile::length).orElse(0L);
        boolean splittable = task.splittable()
                && task.baseFile()
                        .filter(file -> file.format() != FileFormat.AVRO)
                        .isPresent();
        long count = splittable && !wholeFiles && splitBytes > 0
                ? Math.max(1, LongMath.divide(length, splitBytes, RoundingMode.CEILING))
                : 1;
        context.count(Counter.FILES_PLANNED, 1);
        context.count(Counter.SPLITS_PLANNED, count);
        long bytes = length / count;
        // The size of a task with added rows is not known here.
        double weight =
                task.splittable() ? Math.max(leastWeight, Math.min(1, (double) bytes / Math.max(1, splitBytes))) : 1;
        // The last range is open, so that no row is lost if the recorded length is too small.
        return LongStream.range(0, count)
                .mapToObj(index -> new LakehouseSplit(
                        task,
                        new ByteRange(index * bytes, index == count - 1 ? Long.MAX_VALUE : (index + 1) * bytes),
                        bytes,
                        weight))
                .iterator();
    }
}
