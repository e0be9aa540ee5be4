package io.prestolakehouse.catalogs.sharing;

import com.facebook.presto.spi.SchemaTableName;
import com.google.inject.Inject;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.storage.Location;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Finds out, for any format, which of a table's files the other tables of the catalog use. */
public record FileSharing(Footprints footprints, ReferenceReader reader) {
    @Inject
    public FileSharing {}

    /**
     * The table whose files are to be deleted.
     *
     * @param directories the first is its root
     * @param dropped if so, its name may be another table's by now
     */
    public record Owner(SchemaTableName name, List<Location> directories, boolean dropped) {}

    /** Searches as the context's user, and changes no candidate. Fails if it is cancelled or passes a limit. */
    public Findings search(Owner owner, CandidateFiles<?> candidates, QueryContext context) {
        return new TableSearch(this, owner, candidates, context).run();
    }

    /**
     * Records that a table uses files of the table at {@code ownerRoot}, which then deletes none while the adopter cannot
     * be read. Call it before the commit, which must not follow if this fails, and again after it: a search in between
     * finds nothing shared and drops the record.
     */
    public static void recordAdoption(
            Location ownerRoot, SchemaTableName adopter, Location adopterRoot, QueryContext context) {
        Sharer sharer = Sharer.of(adopter, adopterRoot, true, Set.of(), context);
        new SharersFile(context.storage(), ownerRoot)
                .update(now -> now.contains(sharer)
                        ? now
                        : Stream.concat(now.stream().filter(other -> !other.saysTheSame(sharer)), Stream.of(sharer))
                                .toList());
    }
}
