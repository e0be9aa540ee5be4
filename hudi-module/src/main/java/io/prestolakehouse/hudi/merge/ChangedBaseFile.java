package io.prestolakehouse.hudi.merge;

import io.prestolakehouse.core.reader.FileReader;
import io.prestolakehouse.core.scan.DerivedColumn;
import io.prestolakehouse.core.scan.RowChanges;
import io.prestolakehouse.core.schema.Field;
import io.prestolakehouse.core.schema.FieldMapping;
import java.util.Optional;

/** Changes to the rows of a {@link BaseFile}, which stays in charge of how the file is read. */
abstract class ChangedBaseFile implements RowChanges {
    protected final BaseFile base;

    ChangedBaseFile(BaseFile base) {
        this.base = base;
    }

    @Override
    public Optional<FileReader> openBaseFile() {
        return base.openBaseFile();
    }

    @Override
    public FieldMapping baseFileMapping() {
        return base.baseFileMapping();
    }

    @Override
    public Optional<DerivedColumn> derivedColumn(Field column) {
        return base.derivedColumn(column);
    }
}
