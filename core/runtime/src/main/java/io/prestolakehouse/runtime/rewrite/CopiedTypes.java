package io.prestolakehouse.runtime.rewrite;

import com.facebook.presto.common.Page;
import com.facebook.presto.common.block.Block;
import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.StandardErrorCode;
import io.prestolakehouse.spi.schema.Blocks;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.schema.Nesting;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** The columns of a copy. They are the original's, but that no format makes a new column of milliseconds. */
final class CopiedTypes {
    private CopiedTypes() {}

    /** With ids of their own. Fails for a column whose values are not read as they are stored. */
    static DataType.Struct of(DataType.Struct columns) {
        AtomicInteger ids = new AtomicInteger();
        return new DataType.Struct(columns.fields().stream()
                .map(column -> copy(column, column.name(), ids))
                .toList());
    }

    /** From the original's columns to the copy's. */
    static Page convert(List<Field> columns, Page rows) {
        Block[] blocks = new Block[columns.size()];
        Arrays.setAll(blocks, index -> convert(columns.get(index).type(), rows.getBlock(index)));
        return new Page(rows.getPositionCount(), blocks);
    }

    private static Field copy(Field field, String column, AtomicInteger ids) {
        DataType type = field.type();
        if (type instanceof DataType.Unsupported || type.equals(DataType.VARIANT)) {
            throw new PrestoException(
                    StandardErrorCode.NOT_SUPPORTED,
                    "Its column %s has the type %s, which cannot be copied exactly. Use another engine"
                            .formatted(column, type));
        }
        return field.withId(ids.incrementAndGet())
                .withType(
                        type instanceof DataType.Temporal time && time.unit() == DataType.Unit.MILLIS
                                ? new DataType.Temporal(time.meaning(), DataType.Unit.MICROS)
                                : type.withChildren(type.children().stream()
                                        .map(child -> copy(child, column, ids))
                                        .toList()));
    }

    private static Block convert(DataType type, Block block) {
        if (!hasMilliseconds(type)) {
            return block;
        }
        if (type instanceof DataType.Temporal) {
            return Blocks.mapLongs(block, millis -> Math.multiplyExact(millis, DataType.Unit.MICROS.perMillisecond()));
        }
        Nesting nesting = Nesting.of(type, block);
        Block[] children = new Block[type.children().size()];
        Arrays.setAll(children, index -> convert(type.children().get(index).type(), nesting.child(index)));
        return nesting.withChildren(children).assemble(type);
    }

    private static boolean hasMilliseconds(DataType type) {
        return (type instanceof DataType.Temporal time && time.unit() == DataType.Unit.MILLIS)
                || type.children().stream().map(Field::type).anyMatch(CopiedTypes::hasMilliseconds);
    }
}
