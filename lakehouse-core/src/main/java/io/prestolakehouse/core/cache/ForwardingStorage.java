package io.prestolakehouse.core.cache;

import io.prestolakehouse.core.storage.Storage;
import io.prestolakehouse.core.storage.StorageEntry;
import io.prestolakehouse.core.storage.StorageInput;
import java.io.OutputStream;
import java.util.List;
import java.util.Optional;

/** Passes on every call that a subclass leaves alone. */
abstract class ForwardingStorage implements Storage {
    private final Storage storage;

    ForwardingStorage(Storage storage) {
        this.storage = storage;
    }

    @Override
    public StorageInput open(String location) {
        return storage.open(location);
    }

    @Override
    public Optional<StorageEntry> stat(String location) {
        return storage.stat(location);
    }

    @Override
    public List<StorageEntry> list(String directory) {
        return storage.list(directory);
    }

    @Override
    public OutputStream create(String location) {
        return storage.create(location);
    }

    @Override
    public void delete(String location) {
        storage.delete(location);
    }

    @Override
    public void deleteEmptyDirectories(String directory) {
        storage.deleteEmptyDirectories(directory);
    }

    @Override
    public String canonical(String location) {
        return storage.canonical(location);
    }
}
