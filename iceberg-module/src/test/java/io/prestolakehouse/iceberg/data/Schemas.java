package io.prestolakehouse.iceberg.data;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import com.google.common.collect.ImmutableList;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;

/** Schemas for tests. The ids that they are written with do not count: {@link #of} numbers the fields afresh. */
final class Schemas {
    static final ImmutableList<Type> SCALARS = Stream.of(
                    "boolean",
                    "int",
                    "long",
                    "float",
                    "double",
                    "date",
                    "time",
                    "timestamp",
                    "timestamptz",
                    "timestamp_ns",
                    "timestamptz_ns",
                    "string",
                    "uuid",
                    "fixed[3]",
                    "fixed[20]",
                    "binary",
                    "decimal(9,2)",
                    "decimal(18,0)",
                    "decimal(20,20)",
                    "decimal(38,10)")
            .map(Types::fromTypeName)
            .collect(ImmutableList.toImmutableList());

    private Schemas() {}

    static Schema of(Types.NestedField... fields) {
        AtomicInteger next = new AtomicInteger();
        return new Schema(TypeUtil.assignFreshIds(Types.StructType.of(fields), next::incrementAndGet)
                .asStructType()
                .fields());
    }

    static Schema keyAndText() {
        return of(required(0, "key", Types.LongType.get()), optional(0, "text", Types.StringType.get()));
    }

    /** Each scalar as a column {@code c<index>}, and the same again in the optional struct {@code s}. */
    static Schema scalars() {
        List<Types.NestedField> fields = new ArrayList<>(scalarStruct().fields());
        fields.add(optional(0, "s", scalarStruct()));
        return of(fields.toArray(Types.NestedField[]::new));
    }

    static Schema nested() {
        Type numbers = Types.ListType.ofOptional(0, Types.IntegerType.get());
        Type inner = Types.StructType.of(
                required(0, "Needed", Types.StringType.get()),
                optional(0, "nothing", Types.UnknownType.get()),
                optional(0, "numbers", numbers));
        return of(
                required(0, "id", Types.LongType.get()),
                optional(0, "nothing", Types.UnknownType.get()),
                optional(0, "odd name.é", Types.StringType.get()),
                optional(0, "structs", Types.ListType.ofOptional(0, scalarStruct())),
                required(0, "lists", Types.ListType.ofRequired(0, Types.ListType.ofOptional(0, numbers))),
                optional(0, "by_text", Types.MapType.ofOptional(0, 0, Types.StringType.get(), inner)),
                optional(
                        0,
                        "by_struct",
                        Types.MapType.ofRequired(
                                0,
                                0,
                                Types.StructType.of(required(0, "day", Types.DateType.get())),
                                Types.MapType.ofOptional(0, 0, Types.UUIDType.get(), Types.DecimalType.of(30, 3)))),
                optional(0, "outer", Types.StructType.of(required(0, "firm", inner), optional(0, "loose", inner))));
    }

    private static Types.StructType scalarStruct() {
        return Types.StructType.of(IntStream.range(0, SCALARS.size())
                .mapToObj(index -> optional(0, "c" + index, SCALARS.get(index)))
                .toList());
    }
}
