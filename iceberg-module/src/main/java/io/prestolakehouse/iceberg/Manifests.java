package io.prestolakehouse.iceberg;

import static com.google.common.base.Preconditions.checkState;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.StandardErrorCode;
import com.google.common.base.Throwables;
import com.google.common.primitives.Longs;
import io.prestolakehouse.core.reader.DamageException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import org.apache.iceberg.ManifestContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFiles;
import org.apache.iceberg.ManifestReader;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.io.FileIO;

/** A snapshot's manifests, for errors that name the damaged file: the library's own seldom do. */
record Manifests(Snapshot snapshot, FileIO files, Map<Integer, PartitionSpec> specs) {
    List<ManifestFile> list() {
        if (snapshot.keyId() != null) {
            throw new PrestoException(StandardErrorCode.NOT_SUPPORTED, "It is encrypted, which is not supported");
        }
        try {
            List<ManifestFile> manifests = snapshot.allManifests(files);
            checkState(
                    !manifests.isEmpty() || recordedDataFiles() == 0,
                    "it is empty, although its snapshot has data files");
            return manifests;
        } catch (RuntimeException e) {
            throw snapshot.manifestListLocation() == null ? e : DamageException.in(snapshot.manifestListLocation(), e);
        }
    }

    /** Runs a step of planning. If it fails, the manifests are read one by one to see whether one is the cause. */
    <T> T reading(Supplier<T> step) {
        try {
            return step.get();
        } catch (RuntimeException e) {
            throw explain(e);
        }
    }

    private RuntimeException explain(RuntimeException failure) {
        if (Throwables.getCausalChain(failure).stream().anyMatch(PrestoException.class::isInstance)) {
            return failure;
        }
        for (ManifestFile manifest : list()) {
            try (ManifestReader<?> entries = manifest.content() == ManifestContent.DATA
                    ? ManifestFiles.read(manifest, files, specs)
                    : ManifestFiles.readDeleteManifest(manifest, files, specs)) {
                entries.forEach(entry -> {});
            } catch (IOException e) {
                return DamageException.in(manifest.path(), new UncheckedIOException(e));
            } catch (RuntimeException e) {
                return DamageException.in(manifest.path(), e);
            }
        }
        return failure;
    }

    private long recordedDataFiles() {
        return Optional.ofNullable(snapshot.summary())
                .map(summary -> summary.get(SnapshotSummary.TOTAL_DATA_FILES_PROP))
                .map(Longs::tryParse)
                .orElse(0L);
    }
}
