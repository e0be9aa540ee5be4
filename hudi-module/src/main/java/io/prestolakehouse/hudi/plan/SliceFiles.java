package io.prestolakehouse.hudi.plan;

import static java.util.Objects.requireNonNull;

import io.prestolakehouse.hudi.merge.SliceDetails;
import io.prestolakehouse.spi.format.read.ScanTask;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.schema.Value;
import io.prestolakehouse.spi.storage.Location;
import java.util.List;
import org.apache.hudi.common.fs.FSUtils;

/** The files of the slice that a scan task stands for. */
public final class SliceFiles {
    private SliceFiles() {}

    /** The first file of a task's slice. */
    public static Location location(ScanTask task) {
        return Location.of(((Value.OfBytes) requireNonNull(task.constants().get(Field.PATH.id())))
                .value()
                .toStringUtf8());
    }

    public static String fileId(ScanTask task) {
        return FSUtils.getFileIdFromFileName(location(task).name());
    }

    /** Whether the commit is known to have written the slice's base file, or to one of its logs. */
    public static boolean hasFileOf(ScanTask task, String instant) {
        SliceDetails details = SliceDetails.of(task);
        return details.instant().equals(instant)
                || details.logs().stream().anyMatch(log -> log.writers().contains(instant));
    }

    /** The names of a task's logs, in the order in which they apply. */
    public static List<String> logs(ScanTask task) {
        return SliceDetails.of(task).logs().stream().map(SliceDetails.Log::name).toList();
    }

    /** Whether Hudi gives such a name to a base file, a log or a log of change data capture. */
    public static boolean isDataFile(String name) {
        return GroupFile.parse(name).isPresent() || (GroupFile.isChangeLog(name) && FSUtils.isLogFile(name));
    }
}
