package io.prestolakehouse.sandbox.hudi;

import static io.prestolakehouse.sandbox.Sandbox.row;
import static io.prestolakehouse.sandbox.hudi.TestTable.SQL;
import static org.assertj.core.api.Assertions.assertThat;

import io.prestolakehouse.sandbox.client.Result;
import org.apache.avro.LogicalType;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.hudi.common.schema.HoodieSchema;
import org.apache.hudi.common.schema.HoodieSchemaType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Base files and log blocks that were written under older schemas. */
class SchemaEvolutionIT {
    @ParameterizedTest
    @ValueSource(ints = {6, 9})
    void addedAndWidenedColumns(int version) {
        TestTable table = TestTable.mergeOnRead(version)
                .withSchema(TestTable.fields()
                        .optionalString("part")
                        .optionalInt("ts")
                        .optionalFloat("price")
                        .optionalInt("code")
                        .endRecord());
        String first = table.insert(
                row("base", "p", 5, 0.1f, 1), row("old log", "p", 5, 0f, 0), row("new log", "p", 5, 0f, 0));
        table.upsert(row("old log", "p", 6, 0.2f, 2));
        table.withSchema(TestTable.fields()
                .optionalString("part")
                .optionalLong("ts")
                .optionalString("added")
                .optionalDouble("price")
                .optionalString("code")
                .endRecord());
        table.upsert(
                row("new log", "p", 5_000_000_000L, "x", 0.3, "three"), row("base", "p", 4, "stale", 9.0, "stale"));

        assertThat(table.select("id, ts, added, price, code", ""))
                .containsExactly(
                        row("base", 5, null, 0.1, "1"),
                        row("new log", 5_000_000_000L, "x", 0.3, "three"),
                        row("old log", 6, null, 0.2, "2"));
        assertThat(table.select("id", "WHERE code IN ('1', '2')")).containsExactly(row("base"), row("old log"));
        Result own = SQL.get().query("SELECT * FROM \"%s@%s\"".formatted(table.name(), first));
        assertThat(own.columnNames()).endsWith("id", "part", "ts", "price", "code");
        assertThat(own.columnTypes()).endsWith("integer", "real", "integer");
    }

    @ParameterizedTest
    @ValueSource(ints = {6, 9})
    void underSchemaOnReadValuesFollowTheirColumns(int version) {
        TestTable table = TestTable.mergeOnRead(version)
                .set("hoodie.schema.on.read.enable", true)
                .withSchema(
                        start().optionalString("name").optionalString("note").endRecord());
        table.insert(
                row("base", "p", 1, "n1", "dropped"), row("old log", "p", 1, "", ""), row("new log", "p", 1, "", ""));
        table.upsert(row("old log", "p", 2, "n2", "dropped"));
        table.run(client -> client.renameColumn("name", "title"));
        table.run(client -> client.deleteColumns("note"));
        table.run(client -> client.addColumn("note", HoodieSchema.createNullable(HoodieSchemaType.STRING)));
        table.withSchema(start().optionalString("title").optionalString("note").endRecord());
        table.upsert(row("new log", "p", 2, "n3", "kept"));

        assertThat(table.select("id, title, note", ""))
                .containsExactly(row("base", "n1", null), row("new log", "n3", "kept"), row("old log", "n2", null));
        assertThat(table.select("id", "WHERE title = 'n1'")).containsExactly(row("base"));
        assertThat(table.select("id", "WHERE note = 'dropped'")).isEmpty();
    }

    @Test
    void eachFileHasItsOwnTimestampUnit() {
        TestTable table = TestTable.mergeOnRead(9)
                .set("hoodie.avro.schema.validate", false)
                .withSchema(withTime(LogicalTypes.timestampMillis()));
        table.insert(row("base", "p", 1, 1_001), row("old log", "p", 1, 0), row("new log", "p", 1, 0));
        table.upsert(row("old log", "p", 2, 2_002));
        table.withSchema(withTime(LogicalTypes.timestampMicros())).upsert(row("new log", "p", 2, 3_003_000));
        assertThat(table.select("id, seen", ""))
                .containsExactly(
                        row("base", "1970-01-01 00:00:01.001"),
                        row("new log", "1970-01-01 00:00:03.003"),
                        row("old log", "1970-01-01 00:00:02.002"));
    }

    private static Schema withTime(LogicalType type) {
        return start().name("seen")
                .type()
                .optional()
                .type(type.addToSchema(Schema.create(Schema.Type.LONG)))
                .endRecord();
    }

    private static SchemaBuilder.FieldAssembler<Schema> start() {
        return TestTable.fields().optionalString("part").optionalLong("ts");
    }
}
