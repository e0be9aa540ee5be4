package io.prestolakehouse.spi.format.write;

import com.facebook.presto.spi.SchemaTableName;
import io.prestolakehouse.spi.schema.DataType;
import io.prestolakehouse.spi.storage.Location;
import java.util.Map;
import java.util.Optional;

/**
 * What CREATE TABLE asks for.
 *
 * @param location {@link #UNPLACED} where it is left to a catalog that places tables
 * @param schema with ids that are unique and mean nothing else
 * @param properties by the current names of the format's {@code TableProperty table properties}
 * @param withRows whether it is CREATE TABLE AS
 * @param locationCheck fails if the location is taken. It is left to the format only where the catalog places tables
 * @param exactTypes whether the types are those of stored values, which must keep their meaning, and not those of SQL
 */
public record NewTable(
        SchemaTableName name,
        Location location,
        DataType.Struct schema,
        Optional<String> comment,
        Map<String, Object> properties,
        boolean withRows,
        Runnable locationCheck,
        boolean exactTypes) {
    public static final Location UNPLACED = Location.of("a place of the catalog's choice");

    public NewTable(
            SchemaTableName name,
            Location location,
            DataType.Struct schema,
            Optional<String> comment,
            Map<String, Object> properties,
            boolean withRows,
            Runnable locationCheck) {
        this(name, location, schema, comment, properties, withRows, locationCheck, false);
    }

    /** For a location that is known to be free. */
    public NewTable(
            SchemaTableName name,
            Location location,
            DataType.Struct schema,
            Optional<String> comment,
            Map<String, Object> properties) {
        this(name, location, schema, comment, properties, true, () -> {});
    }

    public boolean hasLocation() {
        return !location.equals(UNPLACED);
    }
}
