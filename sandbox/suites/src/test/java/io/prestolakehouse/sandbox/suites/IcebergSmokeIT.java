package io.prestolakehouse.sandbox.suites;

public class IcebergSmokeIT extends SmokeSuite {
    public IcebergSmokeIT() {
        super(Format.ICEBERG);
    }
}
