package io.prestolakehouse.spi.mapping;

import com.facebook.presto.spi.SchemaTableName;
import io.prestolakehouse.spi.storage.Location;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;

/** A catalog that also lists plain directories of files as tables, and can hand such a name over to its native format. */
public interface ConvertibleEntries {
    Optional<MetastoreEntry> entry(SchemaTableName name);

    List<MetastorePartitions.Partition> partitions(SchemaTableName name, MetastoreEntry entry);

    /**
     * Makes an entry that is still as expected point at a metadata file, in one step. If this throws after
     * {@code stillWanted} said true, it may have taken effect.
     *
     * @param stillWanted asked last, when there is no lock left to wait for
     * @return whether the entry was changed
     */
    boolean convert(SchemaTableName name, MetastoreEntry expected, Location metadataFile, BooleanSupplier stillWanted);

    /** Gives a converted entry's partitions its layout. Hive and Spark read a partition by the layout that it has itself. */
    void convertPartitions(SchemaTableName name);
}
