package io.prestolakehouse.catalogs.hadoop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.facebook.presto.spi.SchemaTableName;
import io.prestolakehouse.catalogs.sharing.Footprints;
import io.prestolakehouse.catalogs.sharing.SharingConfig;
import io.prestolakehouse.files.scan.DataFiles;
import io.prestolakehouse.files.write.Codec;
import io.prestolakehouse.iceberg.commit.Commits;
import io.prestolakehouse.iceberg.data.DataSinks;
import io.prestolakehouse.iceberg.ddl.NewMetadata;
import io.prestolakehouse.iceberg.deletes.SharedDeletes;
import io.prestolakehouse.iceberg.encryption.KeyService;
import io.prestolakehouse.iceberg.maintenance.DeletionCandidates;
import io.prestolakehouse.iceberg.maintenance.DroppedTable;
import io.prestolakehouse.iceberg.maintenance.OrphanSearch;
import io.prestolakehouse.iceberg.maintenance.OwnFiles;
import io.prestolakehouse.iceberg.protocol.CommitProtocol;
import io.prestolakehouse.iceberg.table.IcebergConfig;
import io.prestolakehouse.iceberg.table.IcebergServices;
import io.prestolakehouse.iceberg.table.IcebergTable;
import io.prestolakehouse.iceberg.table.IcebergTables;
import io.prestolakehouse.iceberg.table.TableLocks;
import io.prestolakehouse.runtime.scan.TableFormats;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.format.write.CommitGate;
import io.prestolakehouse.spi.format.write.NewTable;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.Storage;
import io.prestolakehouse.spi.storage.StorageEntry;
import io.prestolakehouse.storage.ForwardingStorage;
import io.prestolakehouse.storage.LocalStorage;
import io.prestolakehouse.storage.cache.MetadataCache;
import io.prestolakehouse.testing.context.TestContext;
import io.prestolakehouse.testing.context.TestInjector;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** In a hadoop catalog a metadata file's name says only which version it is, so several writers can want the same one. */
class VersionRacesTest {
    private static final SchemaTableName NAME = new SchemaTableName("s", "t");

    private final Map<Location, Runnable> beforeDeleting = new HashMap<>();
    private QueryContext context;
    private DirectoryCatalog catalog;
    private IcebergServices services;

    @BeforeEach
    void openCatalog(@TempDir Path warehouse) {
        Storage local = new LocalStorage();
        Storage storage = new ForwardingStorage() {
            @Override
            protected Storage storageOf(Location location) {
                return local;
            }

            @Override
            public void delete(Location location) {
                Optional.ofNullable(beforeDeleting.remove(location)).ifPresent(Runnable::run);
                local.delete(location);
            }
        };
        DirectoryCatalogFactory factory = new DirectoryCatalogFactory(
                Location.of(warehouse.toString()), Optional.empty(), () -> new TableFormats(Set.of()));
        context = TestContext.on(storage).catalog(factory).build();
        catalog = factory.open(context);
        services = new IcebergServices(
                new IcebergConfig(),
                TestInjector.create(MetadataCache.class),
                TestInjector.create(DataFiles.class),
                TestInjector.create(DataSinks.class),
                factory::open,
                new TableLocks(),
                new SharedDeletes(),
                // So a DROP sees no other table, as when one is created after its search.
                new Footprints(new SharingConfig().setScope(SharingConfig.Scope.NONE)),
                new KeyService(Optional::empty));
        catalog.createSchema("s", Optional.empty());
    }

    @Test
    void aCommitToADroppedTableDoesNotReplaceItsSuccessor() {
        IcebergTable dropped = create("old");
        catalog.drop(NAME);
        DroppedTable.deleteFiles(dropped);
        IcebergTable successor = create("successor");

        assertThatThrownBy(
                        () -> Commits.change(dropped, table -> table.newAppend().commit()))
                .hasMessageContaining("belongs to another table");

        assertThat(open().metadata().uuid()).isEqualTo(successor.metadata().uuid());
    }

    @Test
    void aSlowDropLeavesTheFilesOfItsSuccessor() {
        IcebergTable dropped = create("old");
        catalog.drop(NAME);
        IcebergTable successor = create("successor");

        DroppedTable.deleteFiles(dropped);

        assertThat(open().metadata().uuid()).isEqualTo(successor.metadata().uuid());
    }

    @Test
    void aSlowRemovalOfOrphansLeavesTheFilesOfASuccessor() throws IOException {
        DeletionCandidates orphans = withFirstVersionOrphaned();
        IcebergTable dropped = open();
        catalog.drop(NAME);
        DroppedTable.deleteFiles(dropped);
        IcebergTable successor = create("successor");

        orphans.delete(NAME, context);

        assertThat(open().metadata().uuid()).isEqualTo(successor.metadata().uuid());
    }

    @Test
    void noSuccessorComesBetweenTheLookAtAnOrphanAndItsDeletion() throws IOException {
        DeletionCandidates orphans = withFirstVersionOrphaned();
        beforeDeleting.put(open().location().child("metadata/v1.metadata.json"), () -> {
            catalog.drop(NAME);
            assertThatThrownBy(() -> create("early")).hasMessageContaining("remove_orphan_files is still at work");
        });

        orphans.delete(NAME, context);

        assertThat(beforeDeleting).isEmpty();
        assertThat(create("successor").metadata().schema().findField("successor"))
                .isNotNull();
    }

    @Test
    void aCommitThatChangesTheCompressionOfMetadataExcludesItsRival() {
        TableMetadata base = create("id").metadata();
        CommitProtocol.Attempt compressing = setting(base, TableProperties.METADATA_COMPRESSION, "gzip");
        CommitProtocol.Attempt rival = setting(base, "owner", "rival");

        boolean rivalCommitted = rival.send(() -> compressing.send(() -> true));

        assertThat(rivalCommitted).isFalse();
        assertThat(open().metadata().properties()).containsEntry(TableProperties.METADATA_COMPRESSION, "gzip");
        Commits.change(open(), table -> table.newAppend().commit());
        assertThat(open().metadata().metadataFileLocation()).endsWith("/v3.gz.metadata.json");
    }

    private DeletionCandidates withFirstVersionOrphaned() throws IOException {
        Commits.change(
                create("old"),
                table -> table.updateProperties()
                        .set(TableProperties.METADATA_PREVIOUS_VERSIONS_MAX, "1")
                        .set(TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED, "false")
                        .commit());
        Commits.change(open(), table -> table.newAppend().commit());
        IcebergTable dropped = open();
        Path first = Path.of(dropped.location().toString(), "metadata", "v1.metadata.json");
        Files.setLastModifiedTime(first, FileTime.from(Instant.EPOCH));
        DeletionCandidates orphans = new OrphanSearch(Map.of(), dropped, Instant.now()).run();
        assertThat(orphans.files()).extracting(StorageEntry::name).contains("v1.metadata.json");
        return orphans;
    }

    private CommitProtocol.Attempt setting(TableMetadata base, String key, String value) {
        return catalog.prepare(
                NAME,
                Optional.of(base),
                TableMetadata.buildFrom(base).setProperties(Map.of(key, value)).build());
    }

    private IcebergTable create(String column) {
        DataType.Struct columns = new DataType.Struct(List.of(Field.optional(1, column, DataType.LONG)));
        NewTable table = new NewTable(NAME, catalog.newLocation(NAME), columns, Optional.empty(), Map.of());
        TableMetadata first = OwnFiles.mark(
                catalog.stage(NAME, NewMetadata.of(table, Codec.ZSTD, services.config(), context)), context.storage());
        Commits.create(NAME, first, services, context, CommitGate.UNLESS_INTERRUPTED, transaction -> {});
        return open();
    }

    private IcebergTable open() {
        return new IcebergTables(services).open(NAME, context);
    }
}
