package io.prestolakehouse.catalogs.sharing;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import com.facebook.presto.spi.StandardErrorCode;
import com.google.common.base.Preconditions;
import com.google.common.base.Splitter;
import com.google.common.hash.Hashing;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.SmallFile;
import io.prestolakehouse.spi.storage.Storage;
import io.prestolakehouse.spi.storage.StorageRefusedException;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The file in a table's root that lists its {@link Sharer}s. A stored format: a line with the version and a checksum of
 * the rest, then a line of URL-encoded fields for each. A damaged file is never written over.
 */
final class SharersFile {
    private static final int MAX_ATTEMPTS = 10;
    private static final int FIXED_FIELDS = 7;

    private final Storage storage;
    private final Location location;

    SharersFile(Storage storage, Location root) {
        this.storage = storage;
        this.location = root.child(".lakehouse-sharers");
    }

    Location location() {
        return location;
    }

    /** Throws {@link StorageRefusedException} if the store will not say whether the file is missing. */
    List<Sharer> read() {
        return fetchIfTold().map(SharersFile::parse).orElse(List.of());
    }

    /** Also where the store will not say that the file is missing, at the price of making an empty one. */
    List<Sharer> readSurely() {
        return fetch().map(SharersFile::parse).orElse(List.of());
    }

    /** Applies a change, which must bear repeating, until the file shows it. */
    void update(UnaryOperator<List<Sharer>> change) {
        for (int attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
            Optional<SmallFile> file = fetch();
            List<Sharer> before = file.map(SharersFile::parse).orElse(List.of());
            List<Sharer> after = change.apply(before);
            if (after.equals(before)) {
                return;
            }
            if (file.isEmpty()) {
                storage.createIfAbsent(location, format(after));
            } else if (storage.canReplace(location)) {
                storage.replace(location, file.get().version(), format(after));
            } else {
                storage.overwrite(location, format(after));
            }
        }
        throw new PrestoException(
                StandardErrorCode.TRANSACTION_CONFLICT, "Others keep changing " + location + ". Run this again");
    }

    void delete() {
        storage.delete(location);
    }

    private Optional<SmallFile> fetch() {
        try {
            return fetchIfTold();
        } catch (StorageRefusedException e) {
            // Without the right to list, a missing file is refused like a forbidden one.
            storage.createIfAbsent(location, format(List.of()));
            return storage.readSmall(location);
        }
    }

    private Optional<SmallFile> fetchIfTold() {
        try {
            return storage.readSmall(location);
        } catch (PrestoException e) {
            // Only this tells a store that forbids listing from one that has failed.
            if (storage.stat(location).isEmpty()) {
                return Optional.empty();
            }
            throw e;
        }
    }

    private static byte[] format(List<Sharer> sharers) {
        String lines = sharers.stream().map(SharersFile::line).collect(Collectors.joining());
        return (header(lines) + lines).getBytes(UTF_8);
    }

    private static String header(String lines) {
        return "sharers 1 " + Hashing.crc32().hashString(lines, UTF_8) + "\n";
    }

    private static String line(Sharer sharer) {
        return Stream.concat(
                        Stream.of(
                                sharer.id(),
                                sharer.catalog(),
                                sharer.user(),
                                sharer.name().getSchemaName(),
                                sharer.name().getTableName(),
                                sharer.root().toString(),
                                Boolean.toString(sharer.adopts())),
                        sharer.directories().stream().map(Location::toString))
                .map(field -> URLEncoder.encode(field, UTF_8))
                .collect(Collectors.joining(" ", "", "\n"));
    }

    private static List<Sharer> parse(SmallFile file) {
        String text = file.content().toStringUtf8();
        String lines = text.substring(text.indexOf('\n') + 1);
        Preconditions.checkArgument(text.equals(header(lines) + lines), "it is damaged, or of a later version");
        return lines.lines().map(SharersFile::parseLine).toList();
    }

    private static Sharer parseLine(String line) {
        List<String> fields = Splitter.on(' ')
                .splitToStream(line)
                .map(field -> URLDecoder.decode(field, UTF_8))
                .toList();
        return new Sharer(
                fields.get(0),
                fields.get(1),
                fields.get(2),
                new SchemaTableName(fields.get(3), fields.get(4)),
                Location.of(fields.get(5)),
                Boolean.parseBoolean(fields.get(6)),
                fields.stream().skip(FIXED_FIELDS).map(Location::of).collect(Collectors.toUnmodifiableSet()));
    }
}
