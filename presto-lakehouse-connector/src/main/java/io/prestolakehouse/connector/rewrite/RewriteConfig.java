package io.prestolakehouse.connector.rewrite;

import com.facebook.airlift.configuration.Config;
import com.facebook.airlift.configuration.ConfigDescription;
import com.facebook.airlift.units.Duration;
import com.facebook.airlift.units.MinDuration;
import jakarta.validation.constraints.Min;
import java.util.concurrent.TimeUnit;

/** How much a node rewrites at once, and whether the coordinator does so unasked. */
public class RewriteConfig {
    private int threads = Runtime.getRuntime().availableProcessors();
    private boolean upkeepEnabled;
    private Duration upkeepInterval = new Duration(1, TimeUnit.HOURS);

    @Min(1)
    public int getThreads() {
        return threads;
    }

    @Config("lakehouse.rewrite-threads")
    @ConfigDescription("The jobs of clustering and compaction that one worker runs at once")
    public RewriteConfig setThreads(int threads) {
        this.threads = threads;
        return this;
    }

    public boolean isUpkeepEnabled() {
        return upkeepEnabled;
    }

    @Config("lakehouse.upkeep.enabled")
    @ConfigDescription("Cluster, compact and clean the tables that ask for it, in the background on the coordinator")
    public RewriteConfig setUpkeepEnabled(boolean upkeepEnabled) {
        this.upkeepEnabled = upkeepEnabled;
        return this;
    }

    @MinDuration("1s")
    public Duration getUpkeepInterval() {
        return upkeepInterval;
    }

    @Config("lakehouse.upkeep.interval")
    @ConfigDescription("The pause between two rounds of background upkeep")
    public RewriteConfig setUpkeepInterval(Duration upkeepInterval) {
        this.upkeepInterval = upkeepInterval;
        return this;
    }
}
