package io.prestolakehouse.catalogs.rest;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import io.prestolakehouse.catalogs.http.Authentication;
import java.net.URI;
import java.time.Duration;

/** What a server has shown by its refusals, which the protocol gives it no way to declare. */
final class Habits {
    /** Each holds for all users and tables of a catalog. */
    enum Habit {
        NO_STAGING,
        NEEDS_LOCATION,
        NO_NESTING,
        NO_VIEWS,
        NO_SIGNING,
        NO_POSITION_DELETES,
        NO_JOINT_COMMITS,
        PURGES
    }

    /** A server may be upgraded. */
    private final Cache<Habit, Boolean> learnt =
            CacheBuilder.newBuilder().expireAfterWrite(Duration.ofDays(1)).build();

    /** The tables whose last commit had position deletes and was refused. */
    private final Cache<URI, Boolean> refusedDeletes = CacheBuilder.newBuilder()
            .maximumSize(1000)
            .expireAfterWrite(Duration.ofHours(1))
            .build();

    /** Those whom the server forbids to commit to several tables at once. A right may be granted. */
    private final Cache<Authentication, Boolean> forbiddenJointCommits = CacheBuilder.newBuilder()
            .weakKeys()
            .expireAfterWrite(Duration.ofHours(1))
            .build();

    void noteForbiddenJointCommits(Authentication identity) {
        forbiddenJointCommits.put(identity, true);
    }

    boolean refusesJointCommits(Authentication identity) {
        return has(Habit.NO_JOINT_COMMITS) || forbiddenJointCommits.getIfPresent(identity) != null;
    }

    void noteRefusedDeletes(URI table) {
        refusedDeletes.put(table, true);
    }

    /** Whether that was noted since this was last asked. */
    boolean takeRefusedDeletes(URI table) {
        return refusedDeletes.asMap().remove(table) != null;
    }

    boolean has(Habit habit) {
        return learnt.getIfPresent(habit) != null;
    }

    void learn(Habit habit) {
        learnt.put(habit, true);
    }
}
