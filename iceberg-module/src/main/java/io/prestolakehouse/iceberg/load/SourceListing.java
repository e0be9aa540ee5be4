package io.prestolakehouse.iceberg.load;

import com.facebook.presto.spi.PrestoException;
import io.prestolakehouse.iceberg.metadata.MetadataFiles;
import io.prestolakehouse.runtime.scan.TableFormats;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.TableFormat;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.Storage;
import io.prestolakehouse.spi.storage.StorageEntry;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the data files below some directories, and refuses those that only a table's own metadata makes sense of. */
record SourceListing(TableFormats formats, Recursion recursion, QueryContext context) {
    static final String DELTA_LOG = "_delta_log";
    static final Pattern ACID_DIRECTORY =
            Pattern.compile("(base_\\d{7,}|(delete_)?delta_\\d{7,}_\\d{7,}(_\\d+)?)(_v\\d+)?");

    /** A directory or a single file, and the partition values that all in it have. */
    record Start(Location location, List<DirectoryValue> directories) {}

    private record Listed(Start directory, Location place, List<SourceFile> files, List<Start> below) {}

    /** In the order of their locations. A start that does not exist has none. */
    List<SourceFile> files(List<Start> starts) {
        List<SourceFile> files = new ArrayList<>();
        Map<Location, Location> seen = new HashMap<>();
        for (List<Start> level = starts; !level.isEmpty(); ) {
            List<Start> next = new ArrayList<>();
            ReadWindow.forEach(
                    level,
                    this::list,
                    listed -> {
                        if (!listed.below().isEmpty()) {
                            checkOnce(seen, listed.place(), listed.directory().location());
                        }
                        listed.files().forEach(file -> checkOnce(seen, file.place(), file.location()));
                        files.addAll(listed.files());
                        next.addAll(listed.below());
                    },
                    context);
            level = next;
        }
        files.sort(Comparator.comparing(SourceFile::location));
        return files;
    }

    static PrestoException isTable(Location directory, String format) {
        return ImportErrors.unsupported(
                "%s is a table of the format %s, and only its metadata says which files count. Use register_table, and copy_table for a copy"
                        .formatted(directory, format));
    }

    static PrestoException isForeignTable(Location directory, String kind) {
        return ImportErrors.unsupported(
                "%s belongs to a %s table, whose files also hold deleted rows. Copy it with CREATE TABLE AS from a catalog with the connector for it"
                        .formatted(directory, kind));
    }

    private Listed list(Start start) {
        Storage storage = context.storage();
        List<StorageEntry> entries = storage.list(start.location());
        if (entries.isEmpty()) {
            entries = storage.stat(start.location()).filter(entry -> !entry.directory()).stream()
                    .toList();
        }
        checkPlain(start.location(), entries);
        List<SourceFile> files = new ArrayList<>();
        List<Start> below = new ArrayList<>();
        for (StorageEntry entry : entries) {
            if (isHidden(entry)) {
                continue;
            }
            if (entry.directory()) {
                descend(start, entry).ifPresent(below::add);
            } else if (entry.length() > 0) {
                files.add(new SourceFile(
                        entry.location(),
                        SourceFile.placeOf(entry.location(), storage),
                        entry.length(),
                        start.directories()));
            }
        }
        return new Listed(start, SourceFile.placeOf(start.location(), storage), files, below);
    }

    private Optional<Start> descend(Start parent, StorageEntry directory) {
        Optional<DirectoryValue> value = DirectoryValue.of(directory.name());
        if (value.isEmpty() && recursion != Recursion.TRUE) {
            if (recursion == Recursion.FAIL && context.storage().holdsFiles(directory.location())) {
                throw ImportErrors.invalid(
                        "%s is a directory but no partition. Set recursive_directory to 'true' to take its files, or to 'false' to leave them out"
                                .formatted(directory.location()));
            }
            return Optional.empty();
        }
        return Optional.of(new Start(
                directory.location(),
                Stream.concat(parent.directories().stream(), value.stream()).toList()));
    }

    private void checkPlain(Location directory, List<StorageEntry> entries) {
        boolean mayBeTable = false;
        for (StorageEntry entry : entries) {
            String name = entry.name();
            if (name.equals(DELTA_LOG)) {
                throw isForeignTable(directory, "Delta Lake");
            }
            if (name.equals("_orc_acid_version")
                    || (entry.directory() && ACID_DIRECTORY.matcher(name).matches())) {
                throw isForeignTable(directory, "transactional Hive");
            }
            mayBeTable |= entry.directory()
                    ? isHidden(entry) || name.equals(MetadataFiles.DIRECTORY)
                    : name.contains(".metadata.json");
        }
        if (mayBeTable) {
            for (TableFormat format : formats.all()) {
                if (format.isAt(directory, context)) {
                    throw isTable(directory, format.name());
                }
            }
        }
    }

    /** A partition's key may start with an underscore too. The other names are those of Hive's and Hadoop's unfinished work. */
    private static boolean isHidden(StorageEntry entry) {
        String name = entry.name();
        return name.startsWith(".")
                || name.startsWith("_tmp.")
                || name.endsWith("._COPYING_")
                || (name.startsWith("_") && !(entry.directory() && name.contains("=")));
    }

    private static void checkOnce(Map<Location, Location> seen, Location place, Location spelling) {
        Location earlier = seen.put(place, spelling);
        if (earlier != null) {
            throw ImportErrors.invalid(
                    "%s is reached a second time, as %s, so its rows would count twice. Remove the link or the partition that leads there"
                            .formatted(earlier, spelling));
        }
    }
}
