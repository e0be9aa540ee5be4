package io.prestolakehouse.sandbox.suites;

public class IcebergQueriesIT extends QueriesSuite {
    public IcebergQueriesIT() {
        super(Format.ICEBERG);
    }
}
