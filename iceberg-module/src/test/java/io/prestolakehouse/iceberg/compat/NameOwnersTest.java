package io.prestolakehouse.iceberg.compat;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;

class NameOwnersTest {
    @Test
    void theLibraryHandsAFormerNameToANewColumn() {
        Table table = MemoryTables.create(Types.LongType.get());
        Types.NestedField first = table.schema().columns().get(0);
        table.updateProperties()
                .set(TableProperties.DEFAULT_NAME_MAPPING, NameMappingParser.toJson(MappingUtil.create(table.schema())))
                .commit();
        table.updateSchema().renameColumn(first.name(), "renamed").commit();
        TableMetadata base = ((HasTableOperations) table).operations().current();
        table.updateSchema().addColumn(first.name(), Types.LongType.get()).commit();
        TableMetadata next = ((HasTableOperations) table).operations().current();

        assertThat(owner(next, first.name())).isNotEqualTo(first.fieldId());
        assertThat(owner(NameOwners.keep(base, next), first.name())).isEqualTo(first.fieldId());
    }

    private static int owner(TableMetadata metadata, String name) {
        return NameMappingParser.fromJson(metadata.properties().get(TableProperties.DEFAULT_NAME_MAPPING))
                .find(name)
                .id();
    }
}
