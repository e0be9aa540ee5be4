package io.prestolakehouse.sandbox.suites;

public class HudiSmokeIT extends SmokeSuite {
    public HudiSmokeIT() {
        super(Format.HUDI);
    }
}
