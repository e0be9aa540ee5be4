package io.prestolakehouse.sandbox.client;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.TextNode;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Turns the protocol's JSON into the values that {@link Result} describes. */
final class Values {
    private Values() {}

    static List<@Nullable Object> row(JsonNode columns, JsonNode row) {
        return list(row, index -> columns.path(index).path("typeSignature"));
    }

    private static @Nullable Object value(JsonNode type, JsonNode json) {
        if (json.isNull()) {
            return null;
        }
        JsonNode arguments = type.path("typeArguments");
        return switch (type.path("rawType").asText()) {
            case "tinyint", "smallint", "integer", "bigint" -> Long.valueOf(json.asText());
            case "real", "double" -> Double.valueOf(json.asText());
            case "decimal" -> new BigDecimal(json.asText());
            case "boolean" -> Boolean.valueOf(json.asText());
            case "array" -> list(nested(json), index -> arguments.path(0));
            case "row" -> list(nested(json), arguments::path);
            case "map" -> map(nested(json), arguments.path(0), arguments.path(1));
            default -> json.isValueNode() ? json.asText() : json.toString();
        };
    }

    private static List<@Nullable Object> list(JsonNode elements, IntFunction<JsonNode> typeAt) {
        List<@Nullable Object> values = new ArrayList<>();
        elements.forEach(element -> values.add(value(typeAt.apply(values.size()), element)));
        return Collections.unmodifiableList(values);
    }

    private static Map<@Nullable Object, @Nullable Object> map(JsonNode entries, JsonNode keyType, JsonNode valueType) {
        Map<@Nullable Object, @Nullable Object> values = new LinkedHashMap<>();
        entries.properties()
                .forEach(entry -> values.put(
                        value(keyType, TextNode.valueOf(entry.getKey())), value(valueType, entry.getValue())));
        return Collections.unmodifiableMap(values);
    }

    /** Presto sends an array, a map or a row as a string that holds JSON. */
    private static JsonNode nested(JsonNode json) {
        try {
            return json.isTextual() ? Http.JSON.readTree(json.asText()) : json;
        } catch (JsonProcessingException e) {
            throw new UncheckedIOException(e);
        }
    }
}
