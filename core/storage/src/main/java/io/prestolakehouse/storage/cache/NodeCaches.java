package io.prestolakehouse.storage.cache;

import com.google.inject.Inject;

/** All the bytes of files that one catalog keeps on this node. */
public record NodeCaches(DiskCache disk, FooterCache footers, MetadataCache metadata) {
    @Inject
    public NodeCaches {}

    /** A block on disk is named by a hash, so one table's cannot be told from the others. */
    public void clear() {
        disk.clear();
        footers.clear();
        metadata.invalidate();
    }
}
