package io.prestolakehouse.testing;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.parquet.example.data.Group;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetWriter;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;

/** Writes files as Hive would leave them: without field ids, and outside any table. */
public final class PlainParquet {
    private PlainParquet() {}

    /** One row for each value of the column {@code id}. */
    public static Path write(Path file, long... ids) throws IOException {
        MessageType schema = MessageTypeParser.parseMessageType("message m { optional int64 id; }");
        Files.createDirectories(file.getParent());
        try (ParquetWriter<Group> writer = ExampleParquetWriter.builder(new LocalOutputFile(file))
                .withType(schema)
                .build()) {
            for (long id : ids) {
                writer.write(new SimpleGroup(schema).append("id", id));
            }
        }
        return file;
    }
}
