package io.prestolakehouse.sandbox.tables;

import com.google.common.collect.ImmutableMap;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import org.apache.avro.Schema;
import org.apache.avro.generic.IndexedRecord;
import org.apache.avro.util.ClassSecurityValidator;
import org.apache.hudi.client.HoodieJavaWriteClient;
import org.apache.hudi.client.common.HoodieJavaEngineContext;
import org.apache.hudi.common.config.TypedProperties;
import org.apache.hudi.common.engine.EngineType;
import org.apache.hudi.common.table.HoodieTableMetaClient;
import org.apache.hudi.config.HoodieWriteConfig;
import org.apache.hudi.storage.hadoop.HadoopStorageConfiguration;

/** Opens Hudi's own clients on a local table. */
public final class HudiClients {
    private static final ImmutableMap<String, String> DEFAULTS = ImmutableMap.of(
            "hoodie.table.timeline.timezone", "UTC",
            "hoodie.index.type", "SIMPLE",
            // The timeline server would open a port, and markers need it unless they are direct.
            "hoodie.embed.timeline.server", "false",
            "hoodie.write.markers.type", "DIRECT",
            // Otherwise an update of a small file rewrites it, even in a merge-on-read table.
            "hoodie.parquet.small.file.limit", "0");

    static {
        // Avro refuses to load the classes of Hudi's own records unless told to trust them.
        ClassSecurityValidator.setGlobal(ClassSecurityValidator.composite(
                ClassSecurityValidator.getGlobal(), type -> type.getName().startsWith("org.apache.hudi.avro.model.")));
    }

    private HudiClients() {}

    /** The properties of a table and its writer to start from, with a simple key and partition field. */
    public static TypedProperties properties(String keyField, String partitionField) {
        TypedProperties properties = new TypedProperties();
        properties.putAll(DEFAULTS);
        properties.putAll(Map.of(
                "hoodie.table.recordkey.fields", keyField,
                "hoodie.datasource.write.recordkey.field", keyField,
                "hoodie.table.partition.fields", partitionField,
                "hoodie.datasource.write.partitionpath.field", partitionField));
        return properties;
    }

    public static HoodieTableMetaClient metaClient(Path root) {
        return HoodieTableMetaClient.builder()
                .setConf(storage())
                .setBasePath(location(root))
                .build();
    }

    /** Creates the table if there is none. Properties that begin with {@code parquet.} go to Parquet's writer. */
    public static HoodieJavaWriteClient<IndexedRecord> writer(Path root, Properties properties, Schema schema)
            throws IOException {
        if (!Files.exists(root.resolve(".hoodie"))) {
            HoodieTableMetaClient.newTableBuilder().fromProperties(properties).initTable(storage(), location(root));
        }
        HoodieWriteConfig config = HoodieWriteConfig.newBuilder()
                .withEngineType(EngineType.JAVA)
                .withProperties(metaClient(root).getTableConfig().getProps())
                .withProperties(properties)
                .withPath(location(root))
                .withSchema(schema.toString())
                .build();
        HadoopStorageConfiguration storage = storage();
        properties.stringPropertyNames().stream()
                .filter(name -> name.startsWith("parquet."))
                .forEach(name -> storage.set(name, properties.getProperty(name)));
        return new HoodieJavaWriteClient<>(new HoodieJavaEngineContext(storage), config);
    }

    private static HadoopStorageConfiguration storage() {
        return new HadoopStorageConfiguration(PlainFileSystem.configuration());
    }

    private static String location(Path root) {
        return "file:" + root.toAbsolutePath();
    }
}
