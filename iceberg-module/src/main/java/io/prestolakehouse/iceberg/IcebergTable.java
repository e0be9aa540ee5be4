package io.prestolakehouse.iceberg;

import static com.facebook.presto.spi.StandardErrorCode.NOT_SUPPORTED;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.SchemaTableName;
import io.prestolakehouse.core.storage.Storage;
import io.prestolakehouse.core.storage.StorageFileIO;
import io.prestolakehouse.core.table.Snapshot;
import io.prestolakehouse.core.table.Table;
import io.prestolakehouse.core.table.TableView;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;

/** An Iceberg table at one metadata file. */
public final class IcebergTable implements Table {
    private final SchemaTableName name;
    private final TableMetadata metadata;
    private final Optional<Relocation> relocation;
    private final FileIO fileIo;

    IcebergTable(SchemaTableName name, TableMetadata metadata, Optional<Relocation> relocation, Storage storage) {
        this.name = name;
        this.metadata = metadata;
        this.relocation = relocation;
        this.fileIo = new StorageFileIO(storage, this::actualLocation);
    }

    public SchemaTableName name() {
        return name;
    }

    public TableMetadata metadata() {
        return metadata;
    }

    public FileIO fileIo() {
        return fileIo;
    }

    /** Where a file that the metadata names lies now. */
    public String actualLocation(String recordedLocation) {
        return relocation.map(moved -> moved.actual(recordedLocation)).orElse(recordedLocation);
    }

    @Override
    public Map<String, Object> properties() {
        Map<String, Object> properties = new HashMap<>();
        properties.put("location", relocation.map(Relocation::actualRoot).orElse(metadata.location()));
        properties.put(TableProperties.FORMAT_VERSION, Integer.toString(metadata.formatVersion()));
        properties.put(
                TableProperties.DEFAULT_FILE_FORMAT,
                metadata.property(TableProperties.DEFAULT_FILE_FORMAT, TableProperties.DEFAULT_FILE_FORMAT_DEFAULT)
                        .toUpperCase(Locale.ROOT));
        List<String> partitioning = Partitioning.toSql(metadata.spec());
        if (!partitioning.isEmpty()) {
            properties.put("partitioning", partitioning);
        }
        return properties;
    }

    @Override
    public Optional<String> comment() {
        return Optional.ofNullable(metadata.properties().get("comment"));
    }

    @Override
    public Snapshot snapshot(TableView view) {
        if (view.variant().isPresent()) {
            throw new PrestoException(
                    NOT_SUPPORTED,
                    "Iceberg table %s has no $%s".formatted(name, view.variant().get()));
        }
        Optional<org.apache.iceberg.Snapshot> snapshot = view.version()
                .map(version -> new History(name, metadata).resolve(version, view.ownSchema()))
                .or(() -> Optional.ofNullable(metadata.currentSnapshot()));
        // Snapshots of early writers record no schema.
        Schema schema = snapshot.filter(chosen -> view.ownSchema())
                .map(org.apache.iceberg.Snapshot::schemaId)
                .map(metadata.schemasById()::get)
                .orElse(metadata.schema());
        return new IcebergSnapshot(this, snapshot, schema);
    }
}
