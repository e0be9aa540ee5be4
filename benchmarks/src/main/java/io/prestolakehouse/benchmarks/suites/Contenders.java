package io.prestolakehouse.benchmarks.suites;

import com.google.common.collect.Lists;
import io.prestolakehouse.benchmarks.engines.Bench;
import io.prestolakehouse.benchmarks.engines.Session;
import io.prestolakehouse.benchmarks.measure.Contender;
import io.prestolakehouse.benchmarks.measure.Race;
import io.prestolakehouse.benchmarks.measure.Races;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** Line-ups that several suites use. */
final class Contenders {
    private Contenders() {}

    /** Ours and the stock connector's sessions, each running the query in the schema. */
    static List<Contender> of(Session ours, List<Session> stock, String schema, String sql) {
        return Lists.asList(ours, stock.toArray(Session[]::new)).stream()
                .map(session -> session.in(schema).running(sql))
                .collect(Collectors.toCollection(ArrayList::new));
    }

    /** What Presto takes for a query that reads next to nothing, which no connector can save. */
    static Race floor(Bench bench, Races races) {
        return races.run("an empty query", List.of(bench.ours().running("SELECT count(*) FROM tpch.tiny.region")));
    }

    /** Times a query that uses neither connector on both servers, since the stock one's Presto is older. */
    static void compareEngines(Bench bench, Races races) {
        String sql =
                "SELECT returnflag, linestatus, count(*), sum(extendedprice * (1 - discount)) FROM tpch.\"sf%s\".lineitem GROUP BY 1, 2"
                        .formatted(bench.warehouse().scale().factor() / 2);
        Race race = races.run(
                "the tpch connector",
                List.of(bench.ours().running(sql), bench.stockIceberg().get(0).running(sql)));
        races.note(
                "CPU of the stock engine ÷ ours, on the tpch connector",
                race.ratio(Race.Times::cpu, Bench.STOCK, Bench.OURS));
    }
}
