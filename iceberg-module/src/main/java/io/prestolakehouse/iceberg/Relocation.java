package io.prestolakehouse.iceberg;

import static com.google.common.base.Preconditions.checkState;

import io.prestolakehouse.core.storage.Locations;
import io.prestolakehouse.core.storage.Storage;
import io.prestolakehouse.iceberg.ddl.IcebergProperties;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.iceberg.TableMetadata;

/**
 * Maps the paths of a table that was copied away from its recorded location. Only opening a file goes through it:
 * deletes name their data files by the recorded paths.
 */
record Relocation(String recordedRoot, String actualRoot) {
    /** Writers spell one place with and without a scheme, a host or a leading "./", even within one table. */
    private static final Pattern PARTS =
            Pattern.compile("(?s)(?:[a-zA-Z][a-zA-Z0-9+.-]*:(?://([^/]*))?)?(?:\\./)*(.*)");

    /** A table has moved if its metadata file lies in a metadata directory that the file does not know of. */
    static Optional<Relocation> detect(TableMetadata metadata, Storage storage) {
        String directory = Locations.parent(metadata.metadataFileLocation());
        String recorded = IcebergProperties.metadataDirectory(metadata);
        String root = Locations.parent(directory);
        if (!Locations.name(directory).equals(MetadataFiles.DIRECTORY)
                || storage.canonical(directory).equals(storage.canonical(recorded))
                || storage.canonical(root).equals(storage.canonical(metadata.location()))) {
            return Optional.empty();
        }
        return Optional.of(new Relocation(Locations.withoutClosingSlash(metadata.location()), root));
    }

    /** Where a file lies now. One that was outside the table's directory has not moved with it. */
    String actual(String recordedLocation) {
        Matcher root = PARTS.matcher(recordedRoot);
        Matcher file = PARTS.matcher(recordedLocation);
        checkState(root.matches() && file.matches(), "every text matches");
        String rootHost = Objects.requireNonNullElse(root.group(1), "");
        String fileHost = Objects.requireNonNullElse(file.group(1), "");
        boolean sameHost = rootHost.isEmpty() || fileHost.isEmpty() || rootHost.equals(fileHost);
        String prefix = root.group(2) + "/";
        return sameHost && file.group(2).startsWith(prefix)
                ? Locations.child(actualRoot, file.group(2).substring(prefix.length()))
                : recordedLocation;
    }
}
