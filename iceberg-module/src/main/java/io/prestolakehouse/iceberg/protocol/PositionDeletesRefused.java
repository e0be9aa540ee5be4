package io.prestolakehouse.iceberg.protocol;

import com.facebook.presto.spi.PrestoException;
import com.facebook.presto.spi.StandardErrorCode;

/** The catalog has turned down a commit that has position delete files, perhaps for those. */
public final class PositionDeletesRefused extends PrestoException {
    private static final long serialVersionUID = 1;

    public PositionDeletesRefused(String answer) {
        super(
                StandardErrorCode.NOT_SUPPORTED,
                "The catalog refused a commit with position delete files. If it takes none, set the table's write modes to copy-on-write. (%s)"
                        .formatted(answer));
    }
}
