package io.prestolakehouse.hudi;

import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.Storage;
import io.prestolakehouse.spi.storage.StorageEntry;
import io.prestolakehouse.spi.storage.StorageInput;
import io.prestolakehouse.storage.ForwardingInput;
import io.prestolakehouse.storage.ForwardingStorage;
import io.prestolakehouse.storage.LocalStorage;
import java.io.OutputStream;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The local disk, with places where a test steps in. */
public final class SteppedStorage extends ForwardingStorage {
    public volatile Runnable whenListingHeartbeats = () -> {};
    public Runnable whenMarkingAPartition = () -> {};
    public volatile Consumer<String> whenAsked = location -> {};
    public volatile Consumer<String> whenCreating = location -> {};
    public volatile Consumer<String> whenDeleting = location -> {};
    public volatile Consumer<String> whenOpening = location -> {};
    public final AtomicInteger openings = new AtomicInteger();
    public final AtomicInteger openFiles = new AtomicInteger();
    public Predicate<StorageEntry> listed = entry -> true;
    private final Storage local = new LocalStorage();

    @Override
    protected Storage storageOf(Location location) {
        whenAsked.accept(location.toString());
        if (location.toString().endsWith("/t/.hoodie_partition_metadata")) {
            whenMarkingAPartition.run();
        }
        return local;
    }

    @Override
    public StorageInput open(Location location) {
        whenOpening.accept(location.toString());
        StorageInput file = super.open(location);
        openings.incrementAndGet();
        openFiles.incrementAndGet();
        return new ForwardingInput(file) {
            private boolean closed;

            @Override
            public void readFully(long position, byte[] buffer, int offset, int length) {
                file.readFully(position, buffer, offset, length);
            }

            @Override
            public void close() {
                openFiles.addAndGet(closed ? 0 : -1);
                closed = true;
                file.close();
            }
        };
    }

    @Override
    public OutputStream create(Location location) {
        whenCreating.accept(location.toString());
        return super.create(location);
    }

    @Override
    public void delete(Location location) {
        whenDeleting.accept(location.toString());
        super.delete(location);
    }

    @Override
    public List<StorageEntry> list(Location directory) {
        if (directory.toString().endsWith("/t/.hoodie/.heartbeat")) {
            whenListingHeartbeats.run();
        }
        return super.list(directory).stream().filter(listed).toList();
    }
}
