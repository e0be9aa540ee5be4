package io.prestolakehouse.iceberg.load;

import com.facebook.presto.spi.PrestoWarning;
import com.facebook.presto.spi.SchemaTableName;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Streams;
import io.prestolakehouse.catalogs.embedded.CatalogConfig;
import io.prestolakehouse.catalogs.embedded.EmbeddedCatalogFactory;
import io.prestolakehouse.catalogs.io.StorageFileIO;
import io.prestolakehouse.iceberg.IcebergFormat;
import io.prestolakehouse.iceberg.protocol.PointerSwap;
import io.prestolakehouse.iceberg.table.IcebergServices;
import io.prestolakehouse.iceberg.table.IcebergTable;
import io.prestolakehouse.iceberg.table.IcebergTables;
import io.prestolakehouse.iceberg.table.TestServices;
import io.prestolakehouse.runtime.scan.TableFormats;
import io.prestolakehouse.runtime.security.AccessRules;
import io.prestolakehouse.runtime.security.UniformRules;
import io.prestolakehouse.spi.context.CatalogFactory;
import io.prestolakehouse.spi.context.QueryContext;
import io.prestolakehouse.spi.storage.Location;
import io.prestolakehouse.spi.storage.Storage;
import io.prestolakehouse.spi.storage.StorageInput;
import io.prestolakehouse.storage.ForwardingStorage;
import io.prestolakehouse.storage.LocalStorage;
import io.prestolakehouse.testing.context.TestContext;
import io.prestolakehouse.testing.context.TestInjector;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.IdentityPartitionConverters;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.orc.GenericOrcReader;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.expressions.Evaluator;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.orc.ORC;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.util.PartitionUtil;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** An embedded catalog with the schema {@code s}, and Iceberg's library as the other engine. */
public final class LoadFixture implements AutoCloseable {
    public static final SchemaTableName NAME = new SchemaTableName("s", "t");

    private final EmbeddedCatalogFactory catalogs;
    private final JdbcCatalog library;
    private final IcebergServices services;
    private final Map<String, Runnable> beforeOpening = new ConcurrentHashMap<>();
    private final List<PrestoWarning> warnings = new ArrayList<>();
    private final Storage storage;
    private final QueryContext context;

    public LoadFixture(Path warehouse) {
        Storage local = new LocalStorage();
        this.storage = new ForwardingStorage() {
            @Override
            protected Storage storageOf(Location location) {
                return local;
            }

            @Override
            public StorageInput open(Location location) {
                Optional.ofNullable(beforeOpening.remove(location.name())).ifPresent(Runnable::run);
                return local.open(location);
            }
        };
        this.catalogs = new EmbeddedCatalogFactory(new CatalogConfig().setWarehouse(warehouse.toString()));
        this.services = TestServices.of(PointerSwap::of);
        this.context = contextWith(catalogs);
        context.catalog().createSchema("s", Optional.empty());
        this.library = new JdbcCatalog(ignored -> new StorageFileIO(local), null, false);
        library.initialize(
                "lakehouse",
                Map.of("uri", "jdbc:sqlite:" + warehouse.resolve("catalog.db"), "warehouse", warehouse.toString()));
    }

    public QueryContext context() {
        return context;
    }

    public IcebergServices services() {
        return services;
    }

    public JdbcCatalog library() {
        return library;
    }

    public Table table() {
        return library.loadTable(TableIdentifier.of("s", "t"));
    }

    public IcebergTable open() {
        return new IcebergTables(services).open(NAME, context);
    }

    /** Runs the action when the connector next opens a file of that name. */
    public void beforeOpening(String name, Runnable action) {
        beforeOpening.put(name, action);
    }

    List<PrestoWarning> warnings() {
        return warnings;
    }

    QueryContext contextWith(CatalogFactory catalog) {
        return TestContext.on(storage).catalog(catalog).warnings(warnings).build();
    }

    Imports imports(AccessRules rules) {
        return new Imports(
                services, new TableFormats(Set.of(TestInjector.create(IcebergFormat.class, services))), rules);
    }

    public void importTable(Object location) {
        imports(UniformRules.ALLOW_ALL).importTable(NAME, request(location), Map.of(), context);
    }

    public void importAllowingMisreading(Path location) {
        Imports.Request request =
                new Imports.Request(Location.of(location.toString()), Optional.empty(), Recursion.TRUE, true);
        imports(UniformRules.ALLOW_ALL).importTable(NAME, request, Map.of(), context);
    }

    void addFiles(Object location) {
        imports(UniformRules.ALLOW_ALL).addFiles(open(), request(location), true);
    }

    static Imports.Request request(Object location) {
        return new Imports.Request(Location.of(location.toString()), Optional.empty(), Recursion.TRUE, false);
    }

    /** Written by parquet-java, with a row for each filler. */
    @SafeVarargs
    public static Path parquet(Path file, String fields, Consumer<Group>... rows) {
        List<Consumer<Group>> all = new ArrayList<>();
        for (Consumer<Group> row : rows) {
            all.add(row);
        }
        return parquet(file, fields, all);
    }

    static Path parquet(Path file, String fields, List<Consumer<Group>> rows) {
        MessageType schema = MessageTypeParser.parseMessageType("message m {" + fields + "}");
        try {
            Files.createDirectories(file.getParent());
            try (ParquetWriter<Group> writer = ExampleParquetWriter.builder(new LocalOutputFile(file))
                    .withType(schema)
                    .build()) {
                for (Consumer<Group> filler : rows) {
                    Group row = new SimpleGroup(schema);
                    filler.accept(row);
                    writer.write(row);
                }
            }
            return file;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** A file of one row, in the column {@code id}. */
    static Path withId(Path file, long id) {
        return parquet(file, "optional int64 id;", row -> row.add("id", id));
    }

    /** As Spark reads: the library prunes files and row groups, and finds their fields by the name mapping. */
    static List<String> rows(Table table, Expression filter) {
        NameMapping mapping = NameMappingParser.fromJson(table.properties().get(TableProperties.DEFAULT_NAME_MAPPING));
        Evaluator test = new Evaluator(table.schema().asStruct(), filter);
        List<String> rows = new ArrayList<>();
        for (FileScanTask task : tasks(table, filter)) {
            InputFile file = table.io().newInputFile(task.file().location());
            Map<Integer, ?> constants = PartitionUtil.constantsMap(task, IdentityPartitionConverters::convertConstant);
            try (CloseableIterable<Record> records = task.file().format() == FileFormat.ORC
                    ? ORC.read(file)
                            .project(TypeUtil.selectNot(table.schema(), constants.keySet()))
                            .withNameMapping(mapping)
                            .filter(task.residual())
                            .createReaderFunc(stored -> GenericOrcReader.buildReader(table.schema(), stored, constants))
                            .build()
                    : Parquet.read(file)
                            .project(table.schema())
                            .withNameMapping(mapping)
                            .filter(task.residual())
                            .createReaderFunc(
                                    stored -> GenericParquetReaders.buildReader(table.schema(), stored, constants))
                            .build()) {
                Streams.stream(records)
                        .filter(record -> test.eval(
                                new InternalRecordWrapper(table.schema().asStruct()).wrap(record)))
                        .forEach(record -> rows.add(record.toString().replace("Record", "")));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return rows;
    }

    static List<FileScanTask> tasks(Table table, Expression filter) {
        try (CloseableIterable<FileScanTask> tasks =
                table.newScan().filter(filter).includeColumnStats().planFiles()) {
            return ImmutableList.copyOf(tasks);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public static List<Path> files(Path directory) {
        try (Stream<Path> paths = Files.walk(directory)) {
            return paths.filter(Files::isRegularFile).sorted().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        library.close();
        catalogs.close();
    }
}
