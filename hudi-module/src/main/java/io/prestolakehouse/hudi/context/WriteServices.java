package io.prestolakehouse.hudi.context;

import com.google.inject.Inject;
import io.prestolakehouse.catalogs.sharing.FileSharing;
import io.prestolakehouse.files.scan.DataFiles;
import io.prestolakehouse.files.write.WriterConfig;
import io.prestolakehouse.hudi.config.HudiConfig;
import io.prestolakehouse.hudi.lock.Locks;
import io.prestolakehouse.hudi.merge.SliceChangesFactory;
import io.prestolakehouse.hudi.snapshot.SnapshotLoader;
import io.prestolakehouse.runtime.commit.UpkeepTurns;
import io.prestolakehouse.storage.cache.MetadataCache;

/** The parts of a catalog that all changes to its Hudi tables share. None of them acts for a user. */
public record WriteServices(
        MetadataCache cache,
        DataFiles files,
        SnapshotLoader snapshots,
        SliceChangesFactory slices,

        Locks locks,
        WriterConfig writer,
        HudiConfig config,
        FileSharing sharing,
        UpkeepTurns turns) {
    @Inject
    public WriteServices {}

    /** A writer has at most two sorters and two sets of files at work. */
    public long memoryShare() {
        return writer.getWriterMemory().toBytes() / 4;
    }
}
