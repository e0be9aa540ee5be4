package io.prestolakehouse.runtime.rewrite;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.facebook.presto.common.Page;
import com.facebook.presto.common.block.Block;
import io.prestolakehouse.spi.schema.Blocks;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.schema.Nesting;
import io.prestolakehouse.spi.schema.Value;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class CopiedTypesTest {
    private static final DataType MILLIS = new DataType.Temporal(DataType.Meaning.INSTANT, DataType.Unit.MILLIS);
    private static final DataType MICROS = new DataType.Temporal(DataType.Meaning.INSTANT, DataType.Unit.MICROS);

    @Test
    void millisecondsBecomeMicrosecondsAtAnyDepth() {
        DataType list = new DataType.ListOf(Field.optional(7, "element", MILLIS));
        List<Field> columns = List.of(Field.optional(5, "at", MILLIS), Field.optional(6, "times", list));
        Block time = Blocks.single(MILLIS, Value.of(-3L));
        Block times = new Nesting(1, Optional.empty(), new int[] {0, 1}, new Block[] {time}).assemble(list);

        List<Field> copied = CopiedTypes.of(new DataType.Struct(columns)).fields();
        Page rows = CopiedTypes.convert(columns, new Page(time, times));

        assertThat(copied)
                .containsExactly(
                        Field.optional(1, "at", MICROS),
                        Field.optional(2, "times", new DataType.ListOf(Field.optional(3, "element", MICROS))));
        assertThat(rows.getBlock(0).getLong(0)).isEqualTo(-3000);
        assertThat(Nesting.of(list, rows.getBlock(1)).child(0).getLong(0)).isEqualTo(-3000);
    }

    @Test
    void aVariantIsRefusedByItsColumn() {
        DataType list = new DataType.ListOf(Field.optional(2, "element", DataType.VARIANT));
        assertThatThrownBy(() -> CopiedTypes.of(new DataType.Struct(List.of(Field.optional(1, "events", list)))))
                .hasMessageContaining("column events has the type variant");
    }
}
