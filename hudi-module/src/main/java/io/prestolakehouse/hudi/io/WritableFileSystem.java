package io.prestolakehouse.hudi.io;

import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.SmallFile;
import io.prestolakehouse.spi.storage.Storage;
import io.prestolakehouse.spi.storage.StorageEntry;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.util.Progressable;

/** Hadoop's view of a {@link HudiTableStorage} that Hudi may change, in the ways that an object store allows. */
public final class WritableFileSystem extends TableFileSystem {

    /** These are read only once a commit names them. Any other file must appear whole or not at all. */
    private static final Pattern DATA_FILE = Pattern.compile(".*\\.(parquet|hfile|log\\.\\d+_[\\d-]+)");

    /** The batches of one commit try the same names for these. Every other data file has a name of its own. */
    private static final Pattern INDEX_LOG = Pattern.compile("(?s).*/\\.hoodie/metadata/[^/]+/[^/]+\\.log\\.[^/]+");

    @Override
    public String getScheme() {
        return getUri().getScheme();
    }

    @Override
    public FSDataOutputStream create(
            Path path,
            FsPermission permission,
            boolean overwrite,
            int bufferSize,
            short replication,
            long blockSize,
            Progressable progress)
            throws IOException {
        Storage storage = tableStorage().storage();
        Location location = tableStorage().location(relative(path));
        if (overwrite) {
            deleteChecksum(location);
        }
        if (!DATA_FILE.matcher(path.getName()).matches()) {
            return new FSDataOutputStream(new WholeFile(storage, location, overwrite), null);
        }
        if (overwrite) {
            storage.delete(location);
        } else if (INDEX_LOG.matcher(location.toString()).matches()
                && storage.stat(location).isPresent()) {
            // Hudi's log writer goes on to the next version at this exception. An object store would say so too late.
            throw new FileAlreadyExistsException(location.toString());
        }
        return new FSDataOutputStream(storage.create(location), null);
    }

    @Override
    public FSDataOutputStream append(Path path, int bufferSize, Progressable progress) throws IOException {
        throw new IOException("Cannot append to " + path);
    }

    /** Copies a small file. */
    @Override
    public boolean rename(Path source, Path target) throws IOException {
        Storage storage = tableStorage().storage();
        Location from = tableStorage().location(relative(source));
        Optional<SmallFile> file = storage.readSmall(from);
        if (file.isEmpty()
                || !storage.createIfAbsent(
                        tableStorage().location(relative(target)),
                        file.get().content().getBytes())) {
            return false;
        }
        storage.delete(from);
        return true;
    }

    @Override
    public boolean delete(Path path, boolean recursive) throws IOException {
        String relativePath = relative(path);
        Optional<StorageEntry> entry = tableStorage().stat(relativePath);
        if (entry.isEmpty()) {
            return false;
        }
        if (!entry.get().directory()) {
            tableStorage().storage().delete(entry.get().location());
            deleteChecksum(entry.get().location());
            tableStorage().noteDeleted(relativePath, entry.get().length());
        } else if (recursive || tableStorage().list(relativePath).isEmpty()) {
            Directories.delete(tableStorage().storage(), entry.get().location());
        } else {
            throw new IOException(path + " is not empty");
        }
        return true;
    }

    /** Other engines list some directories of a table without looking whether they exist. */
    @Override
    public boolean mkdirs(Path path, FsPermission permission) throws IOException {
        String relativePath = relative(path);
        if (!relativePath.contains("/.temp/")
                && tableStorage().stat(relativePath).isEmpty()) {
            // Storage makes directories only for the sake of a file.
            Location file = tableStorage().location(HudiTableStorage.child(relativePath, "." + UUID.randomUUID()));
            tableStorage().storage().overwrite(file, new byte[0]);
            tableStorage().storage().delete(file);
        }
        return true;
    }

    /** On a local disk Hadoop keeps one beside each file, and Spark would hold a new content against it. */
    private void deleteChecksum(Location location) {
        if (getScheme().equals("file")) {
            tableStorage().storage().delete(location.parent().child("." + location.name() + ".crc"));
        }
    }

    private static final class WholeFile extends ByteArrayOutputStream {
        private final Storage storage;
        private final Location location;
        private final boolean overwrite;
        private boolean closed;

        WholeFile(Storage storage, Location location, boolean overwrite) {
            this.storage = storage;
            this.location = location;
            this.overwrite = overwrite;
        }

        @Override
        public void close() throws IOException {
            if (closed) {
                return;
            }
            closed = true;
            if (overwrite) {
                storage.overwrite(location, toByteArray());
            } else if (!storage.createIfAbsent(location, toByteArray())) {
                throw new FileAlreadyExistsException(location + " already exists");
            }
        }
    }
}
