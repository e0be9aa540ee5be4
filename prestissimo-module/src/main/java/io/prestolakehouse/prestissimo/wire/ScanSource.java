package io.prestolakehouse.prestissimo.wire;

import com.facebook.presto.spi.ConnectorSession;
import com.facebook.presto.spi.ConnectorSplitSource;
import com.facebook.presto.spi.statistics.TableStatistics;
import java.util.List;

/** What the coordinator keeps of a translated scan. It does not travel. */
public interface ScanSource {
    ConnectorSplitSource splits(ConnectorSession session);

    TableStatistics statistics(ConnectorSession session, List<WireColumn> columns);
}
