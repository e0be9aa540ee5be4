package io.prestolakehouse.connector.handle;

import com.facebook.presto.common.Subfield;
import com.facebook.presto.spi.ColumnHandle;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.prestolakehouse.core.schema.DataType;
import io.prestolakehouse.core.schema.Field;
import java.util.List;
import java.util.Optional;

/**
 * A column.
 *
 * @param subfields the parts of a nested column that the query uses; empty for all of it
 * @param rowId present if this is no column of the table but the row id of a statement that changes rows
 */
public record LakehouseColumnHandle(
        @JsonProperty("field") Field field,
        @JsonProperty("subfields") List<Subfield> subfields,
        @JsonProperty("rowId") Optional<RowId> rowId)
        implements ColumnHandle {
    @JsonCreator
    public LakehouseColumnHandle {}

    public static LakehouseColumnHandle of(Field field) {
        return new LakehouseColumnHandle(field, List.of(), Optional.empty());
    }

    public static LakehouseColumnHandle ofRowId(RowId rowId) {
        return new LakehouseColumnHandle(rowId.field(), List.of(), Optional.of(rowId));
    }

    @Override
    public ColumnHandle withRequiredSubfields(List<Subfield> required) {
        return field.type() instanceof DataType.Scalar || rowId.isPresent()
                ? this
                : new LakehouseColumnHandle(field, List.copyOf(required), rowId);
    }

    @JsonIgnore
    @Override
    public List<Subfield> getRequiredSubfields() {
        return subfields;
    }

    @Override
    public String toString() {
        return field.sqlName() + ":" + field.id() + (subfields.isEmpty() ? "" : subfields);
    }
}
