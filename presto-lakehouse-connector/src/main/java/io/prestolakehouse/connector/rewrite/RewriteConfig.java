package io.prestolakehouse.connector.rewrite;

import com.facebook.airlift.configuration.Config;
import com.facebook.airlift.configuration.ConfigDescription;
import jakarta.validation.constraints.Min;

/** How much a node rewrites at once. */
public class RewriteConfig {
    private int threads = Runtime.getRuntime().availableProcessors();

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
}
