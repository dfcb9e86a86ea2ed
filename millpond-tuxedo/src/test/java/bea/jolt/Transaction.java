package bea.jolt;

public interface Transaction {}
