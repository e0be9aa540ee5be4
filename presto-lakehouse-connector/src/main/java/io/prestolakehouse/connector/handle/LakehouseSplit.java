package io.prestolakehouse.connector.handle;

import com.facebook.presto.spi.ConnectorSplit;
import com.facebook.presto.spi.HostAddress;
import com.facebook.presto.spi.NodeProvider;
import com.facebook.presto.spi.SplitWeight;
import com.facebook.presto.spi.schedule.NodeSelectionStrategy;
import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonProperty;
import io.prestolakehouse.core.reader.ByteRange;
import io.prestolakehouse.core.scan.DataFile;
import io.prestolakehouse.core.scan.ScanTask;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;

/**
 * A scan task, or one range of its base file.
 *
 * @param bytes how much of the base file that is
 * @param weight the share of a full-sized split, so that a worker can queue more of the small ones
 */
public record LakehouseSplit(
        @JsonProperty("task") ScanTask task,
        @JsonProperty("range") ByteRange range,
        @JsonProperty("bytes") long bytes,
        @JsonProperty("weight") double weight)
        implements ConnectorSplit {
    @JsonCreator
    public LakehouseSplit {}

    @Override
    public NodeSelectionStrategy getNodeSelectionStrategy() {
        return NodeSelectionStrategy.NO_PREFERENCE;
    }

    @Override
    public List<HostAddress> getPreferredNodes(NodeProvider nodes) {
        return List.of();
    }

    @SuppressWarnings("deprecation") // deprecated, yet abstract
    @Override
    public Object getInfo() {
        return getInfoMap();
    }

    @Override
    public Map<String, String> getInfoMap() {
        return Map.of(
                "path",
                task.baseFile().map(DataFile::location).orElse(""),
                "start",
                Long.toString(range.start()),
                "length",
                Long.toString(bytes));
    }

    @Override
    public OptionalLong getSplitSizeInBytes() {
        return OptionalLong.of(bytes);
    }

    @Override
    public SplitWeight getSplitWeight() {
        return SplitWeight.fromProportion(weight);
    }
}
