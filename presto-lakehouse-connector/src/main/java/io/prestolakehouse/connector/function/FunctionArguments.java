package io.prestolakehouse.connector.function;

import com.facebook.presto.common.type.TimestampType;
import com.facebook.presto.common.type.Type;
import com.facebook.presto.common.type.TypeManager;
import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.function.table.Argument;
import com.facebook.presto.spi.function.table.ArgumentSpecification;
import com.facebook.presto.spi.function.table.ScalarArgument;
import com.facebook.presto.spi.function.table.ScalarArgumentSpecification;
import com.facebook.presto.spi.procedure.Procedure;
import io.prestolakehouse.procedures.compat.AnyTimestampType;
import java.time.Instant;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** The scalar arguments of table functions, whose names are in upper case for Presto and in lower case here. */
final class FunctionArguments {
    private FunctionArguments() {}

    static ScalarArgumentSpecification.Builder declare(String name, Type type) {
        return ScalarArgumentSpecification.builder()
                .name(name.toUpperCase(Locale.ROOT))
                .type(type.equals(TimestampType.TIMESTAMP) ? new AnyTimestampType() : type);
    }

    /** As a procedure has declared it. */
    static ArgumentSpecification declare(Procedure.Argument argument, TypeManager types) {
        ScalarArgumentSpecification.Builder builder = declare(argument.getName(), types.getType(argument.getType()));
        return (argument.isOptional() ? builder.defaultValue(null) : builder).build();
    }

    /** Those that are not NULL. */
    static Map<String, Object> values(ConnectorSession session, Map<String, Argument> given) {
        Map<String, Object> values = new HashMap<>();
        given.forEach((name, argument) -> {
            ScalarArgument scalar = (ScalarArgument) argument;
            if (scalar.getType() instanceof AnyTimestampType && scalar.getValue() instanceof Long millis) {
                values.put(name.toLowerCase(Locale.ROOT), Instant.ofEpochMilli(millis));
            } else if (scalar.getValue() != null) {
                values.put(
                        name.toLowerCase(Locale.ROOT),
                        scalar.getType()
                                .getObjectValue(
                                        session.getSqlFunctionProperties(),
                                        scalar.getNullableValue().asBlock(),
                                        0));
            }
        });
        return values;
    }
}
