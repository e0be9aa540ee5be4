package io.prestolakehouse.runtime.procedure;

import com.facebook.airlift.configuration.Config;
import com.facebook.airlift.configuration.ConfigDescription;
import com.facebook.airlift.units.Duration;
import com.facebook.airlift.units.MinDuration;
import java.util.concurrent.TimeUnit;

/** Whether the coordinator tends tables unasked, and how often. */
public class UpkeepConfig {
    private boolean enabled;
    private Duration interval = new Duration(1, TimeUnit.HOURS);

    public boolean isEnabled() {
        return enabled;
    }

    @Config("lakehouse.upkeep.enabled")
    @ConfigDescription("Cluster, compact and clean the tables that ask for it, in the background on the coordinator")
    public UpkeepConfig setEnabled(boolean enabled) {
        this.enabled = enabled;
        return this;
    }

    @MinDuration("1s")
    public Duration getInterval() {
        return interval;
    }

    @Config("lakehouse.upkeep.interval")
    @ConfigDescription("The pause between two rounds of background upkeep")
    public UpkeepConfig setInterval(Duration interval) {
        this.interval = interval;
        return this;
    }
}
