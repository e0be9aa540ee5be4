package io.prestolakehouse.spi.format.read;

import com.facebook.presto.common.Page;
import com.facebook.presto.common.block.Block;
import com.google.common.collect.Iterators;
import com.google.common.collect.Streams;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import io.airlift.slice.Slices;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.schema.Field;
import io.prestolakehouse.spi.schema.JavaBlocks;
import io.prestolakehouse.spi.schema.Value;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A table about a table, such as {@code "t$snapshots"}, whose rows the coordinator makes.
 *
 * @param pages in stored form; the caller closes the stream
 */
public record MetadataTable(DataType.Struct schema, Supplier<Stream<Page>> pages) {
    public static final DataType INSTANT_MILLIS = new DataType.Temporal(DataType.Meaning.INSTANT, DataType.Unit.MILLIS);

    private static final int PAGE_ROWS = 256;

    /** A table with one row for each item. */
    public static <T> Builder<T> of(Supplier<Stream<T>> items) {
        return new Builder<>(items);
    }

    public static DataType listOf(DataType element) {
        return new DataType.ListOf(Field.optional(0, "element", element));
    }

    public static DataType mapOf(DataType key, DataType value) {
        return new DataType.MapOf(Field.optional(0, "key", key), Field.optional(1, "value", value));
    }

    /** Collects the columns. */
    public static final class Builder<T> {
        private final Supplier<Stream<T>> items;
        private final List<Field> fields = new ArrayList<>();
        private final List<Cell<T>> cells = new ArrayList<>();

        /** Gives a {@link Value}, a string, an integer, a boolean or bytes; or a list or map of those. A struct is a list. */
        public interface Cell<T> {
            @Nullable
            Object of(T item);
        }

        private Builder(Supplier<Stream<T>> items) {
            this.items = items;
        }

        /** Leaves the column out if an earlier one has its name. */
        @CanIgnoreReturnValue
        public Builder<T> column(String name, DataType type, Cell<T> cell) {
            if (fields.stream().noneMatch(field -> field.name().equalsIgnoreCase(name))) {
                fields.add(Field.optional(fields.size(), name, type));
                cells.add(cell);
            }
            return this;
        }

        public MetadataTable build() {
            return new MetadataTable(new DataType.Struct(fields), () -> {
                Stream<T> all = items.get();
                return Streams.stream(Iterators.partition(all.iterator(), PAGE_ROWS))
                        .map(this::page)
                        .onClose(all::close);
            });
        }

        private Page page(List<T> batch) {
            Block[] blocks = new Block[fields.size()];
            Arrays.setAll(blocks, column -> block(column, batch));
            return new Page(batch.size(), blocks);
        }

        /** One column of some items, in stored form. */
        public Block block(int column, List<T> batch) {
            return new Cells()
                    .block(
                            fields.get(column).type(),
                            batch.stream()
                                    .<@Nullable Object>map(cells.get(column)::of)
                                    .toList());
        }
    }

    private static final class Cells extends JavaBlocks {
        @Override
        protected Value scalar(DataType type, Object value) {
            if (value instanceof Number number) {
                return Value.of(number.longValue());
            }
            if (value instanceof Boolean truth) {
                return Value.of(truth.booleanValue());
            }
            if (value instanceof ByteBuffer bytes) {
                return Value.of(Slices.wrappedBuffer(bytes.duplicate()));
            }
            return value instanceof Value stored ? stored : Value.of(value.toString());
        }

        @Override
        protected @Nullable Object field(Object struct, Field field, int index) {
            return ((List<?>) struct).get(index);
        }
    }
}
