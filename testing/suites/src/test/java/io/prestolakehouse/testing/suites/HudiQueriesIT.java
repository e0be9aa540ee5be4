package io.prestolakehouse.testing.suites;

import org.testng.annotations.Test;

/** Holds the cases that are left out for Hudi alone. */
public class HudiQueriesIT extends QueriesSuite {
    private static final String NO_INTEGER_KEYS =
            "The case makes a table with a map of integer keys, and the keys of Hudi's maps are strings";

    public HudiQueriesIT() {
        super(SuiteFormat.HUDI);
    }

    @Test
    @Override
    public void testPayloadJoinApplicability() {
        leaveOut(NO_INTEGER_KEYS, "must be varchar in Hudi", super::testPayloadJoinApplicability);
    }

    @Test
    @Override
    public void testPayloadJoinCorrectness() {
        leaveOut(NO_INTEGER_KEYS, "must be varchar in Hudi", super::testPayloadJoinCorrectness);
    }

    @Test
    @Override
    public void testRemoveRedundantCastToVarcharInJoinClause() {
        leaveOut(NO_INTEGER_KEYS, "must be varchar in Hudi", super::testRemoveRedundantCastToVarcharInJoinClause);
    }
}
